#include "gestures/src/ridge.hpp"

#include "gestures/src/products_kernel.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::gesture {
namespace {

constexpr int kRowsInCache = 128;
constexpr float kLeastRidge = 1e-8f;  // for samples that are all alike

/// The upper triangle of AᵀA.
RowMatrix products_of(const RowMatrix& samples) {
  const int rows = static_cast<int>(samples.rows()), size = static_cast<int>(samples.cols());
  const auto kernel = LIMBWISE_DISPATCH(add_products);
  RowMatrix sums = RowMatrix::Zero(size, size);
  for (int top = 0; top < rows; top += kRowsInCache) {
    runtime::checkpoint();
    for (int first = 0; first < size; first += kBlock)
      kernel(&samples(top, 0), std::min(kRowsInCache, rows - top), size, first, 1, sums.data());
  }
  return sums;
}

/// Turns the upper triangle of a matrix, whose eigenvalues are `least` or more, into U of UᵀU.
void factorise(RowMatrix& upper, float least) {
  const int size = static_cast<int>(upper.cols());
  const auto kernel = LIMBWISE_DISPATCH(add_products);
  for (int first = 0; first < size; first += kBlock) {
    kernel(upper.data(), first, size, first, -1, upper.data());
    for (int i = first; i < first + kBlock; ++i) {
      auto row = upper.row(i).tail(size - i);
      for (int k = first; k < i; ++k) row -= upper(k, i) * upper.row(k).tail(size - i);
      row[0] = std::max(row[0], least);
      row *= 1 / std::sqrt(row[0]);
    }
  }
}

RowMatrix product(const RowMatrix& left, const RowMatrix& right) {
  RowMatrix sums = RowMatrix::Zero(left.rows(), right.cols());
  for (Eigen::Index i = 0; i < left.rows(); ++i) {
    runtime::checkpoint();
    for (Eigen::Index k = 0; k < right.rows(); ++k) {
      if (left(i, k) != 0) sums.row(i) += left(i, k) * right.row(k);
    }
  }
  return sums;
}

}  // namespace

RowMatrix solve_ridge(const RowMatrix& samples, float shrinkage, RowMatrix targets) {
  RowMatrix upper = products_of(samples);
  const float ridge = shrinkage * upper.diagonal().mean() + kLeastRidge * samples.rows();
  upper.diagonal().array() += ridge;
  factorise(upper, ridge);
  const Eigen::Index size = upper.cols();
  for (auto x : targets.rowwise()) {
    runtime::checkpoint();
    for (Eigen::Index i = 0, rest = size - 1; i < size; ++i, --rest) {
      x[i] /= upper(i, i);
      x.tail(rest) -= x[i] * upper.row(i).tail(rest);
    }
    for (Eigen::Index i = size - 1, rest = 0; i >= 0; --i, ++rest)
      x[i] = (x[i] - x.tail(rest).dot(upper.row(i).tail(rest))) / upper(i, i);
  }
  return targets * static_cast<float>(samples.rows());
}

RowMatrix fit_ridge(const RowMatrix& samples, float shrinkage, const RowMatrix& outputs) {
  const Eigen::Index count = samples.rows(), size = samples.cols();
  const Eigen::Index padded = (count + kBlock - 1) / kBlock * kBlock;
  if (padded >= size) return solve_ridge(samples, shrinkage, product(outputs, samples) / count);
  RowMatrix transposed = RowMatrix::Zero(size, padded);
  RowMatrix targets = RowMatrix::Zero(outputs.rows(), padded);
  transposed.leftCols(count) = samples.transpose();
  targets.leftCols(count) = outputs / size;
  return product(solve_ridge(transposed, shrinkage * padded / size, targets).leftCols(count),
                 samples);
}

}  // namespace limbwise::gesture
