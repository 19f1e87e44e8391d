#include "limbwise/fuzzy/error_reduction.hpp"

#include <Eigen/Cholesky>

#include "fuzzy/src/algebra.hpp"
#include "fuzzy/src/algebra_kernel.hpp"
#include "limbwise/fuzzy/anchors.hpp"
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
                                               const Ridge& ridge, const Anchors* anchors)
    : terms_(rules.terms()) {
  const Index size = rules.weights.rows(), outputs = rules.outputs();
  Matrix sums = Matrix::Zero(size, size + outputs);
  Block<double> block(size + outputs);
  EbfLayer layer;
  layer.sweep(rules, samples.inputs, [&](Index first, Index count) {
    const auto weights = samples.weights.segment(first, count);
    layer.weigh(weights);
    layer.regressors(rules, block.values);
    block.values.topRightCorner(count, outputs) =
        weights.cwiseSqrt().asDiagonal() * samples.targets.middleRows(first, count);
    add_gram(block, count, sums);
  });
  if (anchors) {
    const Matrix rows = anchors->strengths().cwiseSqrt().asDiagonal() * anchors->regressors(rules);
    block.values.rightCols(outputs).setZero();
    for (Index first = 0; first < rows.rows(); first += EbfLayer::kBlock) {
      const Index count = std::min(EbfLayer::kBlock, rows.rows() - first);
      block.values.topLeftCorner(count, size) = rows.middleRows(first, count);
      add_gram(block, count, sums);
    }
  }
  // The relative part outweighs rounding, however large the regressors are.
  sums.diagonal() = sums.diagonal() * (1 + 1e-11) + ridge.diagonal(rules);
  require(cholesky(sums), "the samples are too extreme to fit");
  factor_ = sums.triangularView<Eigen::Upper>();
  for (Index i = 0; i < size; ++i) {
    factor_.row(i).tail(size + outputs - i) *= 1 / sums(i, i);
    factor_(i, i) = sums(i, i) * sums(i, i);
  }
  const double total = samples.targets.rowwise().squaredNorm().dot(samples.weights);
  residual_ = std::max(total - sums.rightCols(outputs).squaredNorm(), 0.0);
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

// With new columns B and errors e, the border is Z = R⁻ᵀAᵀB, and the reduction is
// eᵀB (BᵀB + Λ - ZᵀZ)⁻¹ Bᵀe.
Vector OrthogonalLeastSquares::reductions_of(const Rules& candidates, const Rules& rules,
                                             const Samples& samples, const Ridge& ridge) const {
  const Index size = factor_.rows(), added = candidates.count() * terms_, outputs = rules.outputs();
  Matrix border = Matrix::Zero(size, added), own = Matrix::Zero(added, added + outputs);
  Block<double> present(size), fresh(added + outputs);
  EbfLayer layer;
  Eigen::ArrayXd roots, strongest, share;
  layer.sweep(rules, samples.inputs, [&](Index first, Index count) {
    roots = samples.weights.segment(first, count).array().sqrt();
    strongest = layer.shares().col(0);
    for (Index j = 1; j < rules.count(); ++j)
      strongest = strongest.max(layer.shares().col(j).array());
    for (Index c = 0; c < candidates.count(); ++c) {
      auto columns = fresh.values.block(0, c * terms_, count, terms_).array();
      share = layer.coverage();
      for (Index i = 0; i < rules.inputs(); ++i) {
        columns.col(i + 1) = layer.inputs().col(i).array() - candidates.centres(i, c);
        share += columns.col(i + 1).square() * (0.5 / std::pow(candidates.widths(i, c), 2));
      }
      columns.col(0) = roots * strongest / (strongest + share.min(60.0).max(-60.0).exp());
      for (Index i = 1; i < terms_; ++i) columns.col(i) *= columns.col(0);
    }
    fresh.values.topRightCorner(count, outputs) =
        roots.matrix().asDiagonal() * (samples.targets.middleRows(first, count) - layer.outputs());
    layer.weigh(samples.weights.segment(first, count));
    layer.regressors(rules, present.values);
    add_products(present, fresh, count, border);
    add_gram(fresh, count, own);
  });
  own.diagonal() = own.diagonal() * (1 + 1e-9) + ridge.diagonal(candidates);
  Table rotated = border;
  LIMBWISE_DISPATCH(forward_substitute)(factor_.data(), rotated.data(), size, factor_.cols(),
                                        added);
  border = factor_.diagonal().cwiseSqrt().cwiseInverse().asDiagonal() * rotated;

  Vector found(candidates.count());
  for (Index first = 0; first < added; first += terms_) {
    const auto columns = border.middleCols(first, terms_);
    const Eigen::LLT<Matrix, Eigen::Upper> corner(own.block(first, first, terms_, terms_) -
                                                  columns.transpose().lazyProduct(columns));
    const Matrix gains = corner.matrixL().solve(own.block(first, added, terms_, outputs));
    found[first / terms_] = corner.info() == Eigen::Success ? gains.squaredNorm() : 0;
  }
  return found;
}

}  // namespace limbwise::fuzzy
