#pragma once

#include <cstdint>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::segment {

/// One row each of luma, blue chroma and red chroma.
template <class T>
struct ColourRows {
  T *luma, *blue, *red;
};

/// The background as it should look under `light`, and the frame's difference from that.
LIMBWISE_KERNEL(void subtract(ColourRows<const float> frame, ColourRows<const float> background,
                              ColourRows<const float> light, int width, ColourRows<float> expected,
                              ColourRows<float> change))

struct EvidenceRows {
  ColourRows<const float> expected, change, change_above, change_below;
  const float *expected_above, *expected_below;  ///< Luma.
  const float *luma_variance, *chroma_variance;
  int width;
  float threshold;
  float edge_jitter;     ///< Pixels by which an edge of the background may have shifted.
  float shadow_penalty;  ///< Standard deviations held against a shadow, for each factor of e.
};

/// Each pixel's log-odds of being foreground rather than background, lit or shaded.
LIMBWISE_KERNEL(void foreground_log_odds(const EvidenceRows&, float* evidence))

struct UpdateRows {
  ColourRows<float> background;
  float *luma_variance, *chroma_variance;
  ColourRows<const float> expected, change;
  const std::uint8_t *hidden, *still;
  int width;
  float rate;
};

/// Moves the background and its variances towards the frame, where it is not hidden.
LIMBWISE_KERNEL(void update_background(const UpdateRows&))

/// Counts, up to 255, for how many frames each pixel has stayed near `anchor`, the luma that it had
/// when it last moved.
LIMBWISE_KERNEL(void count_still(const float* expected, const float* change, const float* variance,
                                 int width, float* anchor, std::uint8_t* frames))

}  // namespace limbwise::segment
