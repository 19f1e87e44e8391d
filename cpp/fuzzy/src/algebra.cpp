#include "fuzzy/src/algebra.hpp"

#include <Eigen/Cholesky>

#include "fuzzy/src/algebra_kernel.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kPanel = 16;

void kernel(const Products<float>& job) { LIMBWISE_DISPATCH(add_float_products)(job); }
void kernel(const Products<double>& job) { LIMBWISE_DISPATCH(add_double_products)(job); }

template <class Scalar>
void run(const Products<Scalar>& job) {
  runtime::checkpoint();
  if (job.left_count * job.right_count * job.length < 16'000'000) return kernel(job);
  constexpr Index kStrip = 24;
  const Index strips = (job.right_count + kStrip - 1) / kStrip;
  runtime::parallel_for(strips, [&](std::size_t task) {
    const Index first = (strips - 1 - static_cast<Index>(task)) * kStrip;  // the longest first
    Products<Scalar> part = job;
    part.right += first * job.right_stride;
    part.result += first * job.result_stride;
    part.right_count = std::min(kStrip, job.right_count - first);
    part.below += first;
    kernel(part);
  });
}

/// Zeroes rows up to a whole number of vectors, and returns that height.
template <class Values>
Index pad(Values& block, Index rows) {
  const Index length = (rows + 15) / 16 * 16;
  block.middleRows(rows, length - rows).setZero();
  return length;
}

template <class Values>
void gram(Values& block, Index rows, Matrix& sums) {
  const Index length = pad(block, rows);
  run<typename Values::Scalar>({block.data(), block.data(), sums.data(), block.rows(), block.rows(),
                                sums.rows(), sums.rows(), sums.cols(), length, 0, 1});
}

}  // namespace

void add_gram(Block<float>& block, Index rows, Matrix& sums) { gram(block.values, rows, sums); }
void add_gram(Block<double>& block, Index rows, Matrix& sums) { gram(block.values, rows, sums); }

void add_products(Block<double>& left, Block<double>& right, Index rows, Matrix& sums) {
  pad(left.values, rows);
  run<double>({left.values.data(), right.values.data(), sums.data(), EbfLayer::kBlock,
               EbfLayer::kBlock, sums.rows(), sums.rows(), sums.cols(), pad(right.values, rows),
               sums.rows(), 1});
}

Matrix gram_of_lower(const Columns& lower) {
  const Index size = lower.rows(), height = (size + kPanel - 1) / kPanel * kPanel;
  Matrix padded = Matrix::Zero(height, size), result = Matrix::Zero(size, size);
  padded.topRows(size) = lower;
  for (Index first = 0; first < size; first += 3 * kPanel) {
    const Index columns = std::min(3 * kPanel, size - first);
    run<double>({&padded(first, 0), &padded(first, first), &result(0, first), height, height, size,
                 first + columns, columns, height - first, first, 1});
  }
  return result;
}

Matrix column_products(const Matrix& left, const Matrix& right) {
  Matrix result = Matrix::Zero(left.cols(), right.cols());
  run<double>({left.data(), right.data(), result.data(), left.rows(), right.rows(), result.rows(),
               left.cols(), right.cols(), left.rows(), left.cols(), 1});
  return result;
}

bool cholesky(Matrix& matrix) {
  const Index size = matrix.rows(), width = matrix.cols();
  for (Index first = 0; first < size; first += kPanel) {
    const Index rows = std::min(kPanel, size - first);
    const double* above = &matrix(0, first);
    run<double>(
        {above, above, &matrix(first, first), size, size, size, rows, width - first, first, 0, -1});
    Eigen::Ref<Matrix> corner = matrix.block(first, first, rows, rows);
    const Eigen::LLT<Eigen::Ref<Matrix>, Eigen::Upper> small(corner);
    if (small.info() != Eigen::Success || !corner.diagonal().allFinite()) return false;
    if (first + rows == width) break;  // Eigen would make a null reference to an empty block.
    small.matrixL().solveInPlace(matrix.block(first, first + rows, rows, width - first - rows));
  }
  return true;
}

void cholesky_solve(const Matrix& factor, Eigen::Ref<Matrix> values) {
  const auto upper = factor.triangularView<Eigen::Upper>();
  for (Index k = 0; k < values.cols(); ++k) {
    upper.transpose().solveInPlace(values.col(k));
    upper.solveInPlace(values.col(k));
  }
}

Matrix invert_lower(const Columns& lower) {
  const Index size = lower.rows();
  const Matrix upper = lower.transpose();
  Matrix inverse = Matrix::Identity(size, size);
  for (Index first = 0; first < size; first += kPanel) {
    const Index rows = std::min(kPanel, size - first);
    // Each column of the inverse is zero above its diagonal.
    for (Index column = 0; column < first; column += 3 * kPanel) {
      run<double>({&upper(column, first), &inverse(column, column), &inverse(first, column), size,
                   size, size, rows, std::min(3 * kPanel, first - column), first - column, rows,
                   -1});
    }
    upper.block(first, first, rows, rows)
        .triangularView<Eigen::Upper>()
        .transpose()
        .solveInPlace(inverse.block(first, 0, rows, first + rows));
  }
  return inverse;
}

}  // namespace limbwise::fuzzy
