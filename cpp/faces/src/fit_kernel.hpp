#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::face {

/// values[i] += row i of `modes` · `weights`. `width` is a multiple of 8.
LIMBWISE_KERNEL(void add_modes(const float* modes, const float* weights, int width, int rows,
                               float* values))

/// `row` becomes the three rows at `modes`, mixed by the three values at `direction`.
LIMBWISE_KERNEL(void project_modes(const float* modes, const float* direction, int width,
                                   float* row))

/// Adds AᵀA to the upper triangle of `sums`. A has `count` rows of `width`, a multiple of 24.
LIMBWISE_KERNEL(void add_outer_products(const float* rows, int count, int width, double* sums))

/// Gaussian elimination of the first `count` unknowns, on the upper triangle of a symmetric matrix.
LIMBWISE_KERNEL(void eliminate(double* matrix, double* values, long size, long count))

}  // namespace limbwise::face
