// Regularised normal equations, by a blocked Cholesky factorisation.
#pragma once

#include "limbwise/gesture/random_kernels.hpp"

namespace limbwise::gesture {

/// Each row of `targets` times the inverse of S + λI, where S is the mean product of each two
/// columns of `samples`, and λ is `shrinkage` times S's mean diagonal. The number of columns is a
/// multiple of 16.
RowMatrix solve_ridge(const RowMatrix& samples, float shrinkage, RowMatrix targets);

/// The weights, a row for each row of `outputs`, that best give those outputs from the samples,
/// with the same λ. `outputs` has a column for each sample. The smaller of the two systems is
/// solved.
RowMatrix fit_ridge(const RowMatrix& samples, float shrinkage, const RowMatrix& outputs);

}  // namespace limbwise::gesture
