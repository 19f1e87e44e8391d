// The costliest steps of making an image. Columns of `kImageRows` values lie end to end.
#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::gesture {

inline constexpr int kImageRows = 24;

/// A column for each joint, from columns in the order (axis, joint).
LIMBWISE_KERNEL(void distances_to(const float* poses, int joints, int axes, int anchor, float* out))
/// Shifts, scales and bounds each column, and writes the result row by row.
LIMBWISE_KERNEL(void standardise(const float* columns, int count, const float* means,
                                 const float* scales, float* rows, long stride))

}  // namespace limbwise::gesture
