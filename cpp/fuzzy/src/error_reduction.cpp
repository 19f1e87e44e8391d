#include "limbwise/fuzzy/error_reduction.hpp"

#include <Eigen/Cholesky>

#include "fuzzy/src/algebra.hpp"
#include "fuzzy/src/algebra_kernel.hpp"
#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {

Vector Ridge::diagonal(const Rules& rules) const {
  Vector penalties = Vector::Constant(rules.weights.rows(), slope);
  for (Index j = 0; j < rules.count(); ++j) penalties[j * rules.terms()] = constant;
  return penalties;
}

OrthogonalLeastSquares::OrthogonalLeastSquares(const Rules& rules, const Samples& samples,
                                               const Ridge& ridge)
    : terms_(rules.terms()) {
  const Index size = rules.weights.rows(), outputs = rules.outputs();
  Matrix sums = Matrix::Zero(size, size + outputs);
  Block<double> block(size + outputs);
  EbfLayer layer;
  layer.sweep(rules, samples.inputs, [&](Index first, Index count) {
    layer.regressors(rules, block.values);
    block.values.topRightCorner(count, outputs) = samples.targets.middleRows(first, count);
    add_gram(block, count, sums);
  });
  // The relative part outweighs rounding, however large the regressors are.
  sums.diagonal() = sums.diagonal() * (1 + 1e-11) + ridge.diagonal(rules);
  require(cholesky(sums), "the samples are too extreme to fit");
  factor_ = sums.triangularView<Eigen::Upper>();
  for (Index i = 0; i < size; ++i) {
    factor_.row(i).tail(size + outputs - i) *= 1 / sums(i, i);
    factor_(i, i) = sums(i, i) * sums(i, i);
  }
  residual_ = std::max(samples.targets.squaredNorm() - sums.rightCols(outputs).squaredNorm(), 0.0);
}

void OrthogonalLeastSquares::add(Vector& row) {
  const double weight =
      LIMBWISE_DISPATCH(givens_update)(factor_.data(), row.data(), factor_.rows(), factor_.cols());
  residual_ += weight * row.tail(factor_.cols() - factor_.rows()).squaredNorm();
}

void OrthogonalLeastSquares::solve(Matrix& weights) const {
  const Index size = factor_.rows();
  weights.resize(size, factor_.cols() - size);
  for (Index k = 0; k < weights.cols(); ++k) {
    LIMBWISE_DISPATCH(back_substitute)(factor_.data(), &weights(0, k), size, factor_.cols(),
                                       size + k);
  }
}

OrthogonalLeastSquares::Reductions OrthogonalLeastSquares::reductions() const {
  const Index size = factor_.rows();
  Matrix lower = factor_.leftCols(size).transpose();
  lower.diagonal().setOnes();
  lower.array().rowwise() *= factor_.diagonal().transpose().array().sqrt().eval();
  const Matrix inverse = invert_lower(lower);
  Matrix weights, covariance;
  solve(weights);
  Reductions found{Vector(size / terms_), Vector(size)};
  for (Index first = 0; first < size; first += terms_) {
    runtime::checkpoint();
    const auto columns = inverse.block(first, first, size - first, terms_);
    const auto own = weights.middleRows(first, terms_);
    covariance = columns.transpose().lazyProduct(columns);
    found.of_rules[first / terms_] = covariance.llt().matrixL().solve(own).squaredNorm();
    found.of_terms.segment(first, terms_) =
        own.rowwise().squaredNorm().cwiseQuotient(covariance.diagonal());
  }
  return found;
}

}  // namespace limbwise::fuzzy
