// The one matrix product that least squares needs.
#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::gesture {

/// Columns are taken in blocks of this many.
inline constexpr int kBlock = 16;

/// To rows `first` to `first + kBlock - 1` of `sums`, from the diagonal block on, adds `sign` times
/// those of AᵀA. `values` holds A; both have `columns` columns, a multiple of `kBlock`.
LIMBWISE_KERNEL(void add_products(const float* values, int rows, int columns, int first, float sign,
                                  float* sums))

}  // namespace limbwise::gesture
