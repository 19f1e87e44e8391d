#pragma once

#include <cstddef>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::fuzzy {

using Index = std::ptrdiff_t;  // Eigen's, which a kernel may not include.

/// result(i, j) += sign * (column i of left) · (column j of right). Columns are `length` long,
/// a multiple of 64 bytes. Entries with i > j + `below` may be left out, or hold anything.
template <class Scalar>
struct Products {
  const Scalar *left, *right;
  double* result;
  Index left_stride, right_stride, result_stride, left_count, right_count, length, below;
  double sign;
};

LIMBWISE_KERNEL(void add_float_products(const Products<float>&))
LIMBWISE_KERNEL(void add_double_products(const Products<double>&))

/// `factor` has `size` rows of `width`, upper triangular. Each is divided by its diagonal entry,
/// whose square stands in its place. Gentleman's root-free Givens rotations take `row` into it.
/// Returns the weight of what is left of the row.
LIMBWISE_KERNEL(double givens_update(double* factor, double* row, Index size, Index width))

/// Solves the triangle of such a factor for its column `column`.
LIMBWISE_KERNEL(void back_substitute(const double* factor, double* solution, Index size,
                                     Index width, Index column))

/// Solves its transpose in place, with ones for the diagonal, for `size` rows of `count` values.
LIMBWISE_KERNEL(void forward_substitute(const double* factor, double* values, Index size,
                                        Index width, Index count))

}  // namespace limbwise::fuzzy
