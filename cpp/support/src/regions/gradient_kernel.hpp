#pragma once

#include <cstdint>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::regions {

/// The step between two pixels of which one is left out or beyond the image.
inline constexpr float kBarrier = 3e38f;

/// Rows of an image's gradients. Each may be read from index -1 to `width`.
struct GradientRows {
  const float *across, *up, *down;  ///< Steps to the pixel on the right, above and below.
  int width;
};

/// The largest step of any channel between `a[i]` and `b[i]`; a barrier unless both are valid.
LIMBWISE_KERNEL(void measure_steps(const float* a, const float* b, const std::uint8_t* a_valid,
                                   const std::uint8_t* b_valid, int count, int channels,
                                   float* steps))

/// Roughness, plus a bowl around the middle of each cell of a grid.
LIMBWISE_KERNEL(void measure_heights(const GradientRows&, const float* bowl, float row_bowl,
                                     float* heights))

/// For each pixel, the index of the neighbour that it joins, or its own.
LIMBWISE_KERNEL(void choose_parents(const GradientRows&, const float* heights, int height_stride,
                                    float tolerance, int first_index, std::int32_t* parents))

}  // namespace limbwise::regions
