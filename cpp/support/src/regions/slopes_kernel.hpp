#pragma once

#include <cstdint>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::regions {

/// The step between two pixels of which one is left out or beyond the image.
inline constexpr float kWall = 3e38f;

/// Rows of an image's slopes. Each may be read from index -1 to `width`.
struct SlopeRows {
  const float *across, *up, *down;  ///< Steps to the pixel on the right, above and below.
  int width;
};

/// The largest difference of any channel between pixels `a[i]` and `b[i]`; a wall unless both are
/// valid.
LIMBWISE_KERNEL(void measure_steps(const float* a, const float* b, const std::uint8_t* a_valid,
                                   const std::uint8_t* b_valid, int count, int channels,
                                   float* steps))

/// Roughness, plus a bowl around the middle of each cell of a grid.
LIMBWISE_KERNEL(void measure_heights(const SlopeRows&, const float* bowl, float row_bowl,
                                     float* heights))

/// For each pixel, the index of the neighbour that it joins, or its own.
LIMBWISE_KERNEL(void choose_parents(const SlopeRows&, const float* heights, int height_stride,
                                    float tolerance, int first_index, std::int32_t* parents))

}  // namespace limbwise::regions
