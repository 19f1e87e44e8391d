#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::segment {

inline constexpr int kBlock = 8;

/// For each block of a strip, the mean absolute value and second differences. `lines` holds the
/// strip's `rows` rows, between the one above and the one below.
LIMBWISE_KERNEL(void measure_blocks(const float* const* lines, int rows, int width, float* levels,
                                    float* along_x, float* along_y))

/// The mean of each pixel and its four neighbours. One that differs by its axis's limit or more is
/// replaced by the pixel itself.
LIMBWISE_KERNEL(void smooth_row(const float* above, const float* row, const float* below,
                                const float* x_limits, const float* y_limits, int width,
                                float* smooth))

}  // namespace limbwise::segment
