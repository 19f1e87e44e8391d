#include "limbwise/fuzzy/priors.hpp"

namespace limbwise::fuzzy {
namespace {

/// On every log width, as a share of the centres' strength, so that none drifts without bound.
constexpr double kWidthPull = 0.05;

}  // namespace

Priors::Priors(const Rules& start, const Strengths& initial)
    : strengths(initial),
      inputs_(start.inputs()),
      rules_(start.count()),
      weights_(start.weights.size()),
      start_(start.parameters()) {
  start_.head(weights_).setZero();
  auto log_widths = start_.tail(inputs_ * rules_).reshaped(inputs_, rules_);
  log_widths = log_widths.colwise().mean().replicate(inputs_, 1).eval();
}

Vector Priors::part(Group group, const Vector& deviation) const {
  const Index premises = inputs_ * rules_;
  Vector kept = Vector::Zero(deviation.size());
  if (group == kCentres) {
    kept.segment(weights_, premises) = deviation.segment(weights_, premises);
  } else if (group == kShapes) {
    Eigen::Map<Matrix> shapes(&kept[weights_ + premises], inputs_, rules_);
    kept.tail(premises) = deviation.tail(premises);
    shapes.colwise() -= shapes.rowwise().mean().eval();
    shapes.rowwise() -= shapes.colwise().mean().eval();
  } else {
    if (group == kSlopes) kept.head(weights_) = deviation.head(weights_);
    for (Index w = 0; w < weights_; w += inputs_ + 1) kept[w] = group == kSlopes ? 0 : deviation[w];
  }
  return kept;
}

double Priors::rank(Group group) const {
  const Index constants = weights_ / (inputs_ + 1);
  return std::array{constants, weights_ - constants, inputs_ * rules_,
                    (inputs_ - 1) * (rules_ - 1)}[group];
}

Vector Priors::half_gradient(const Vector& deviation) const {
  Vector sum = Vector::Zero(deviation.size());
  sum.tail(inputs_ * rules_) = kWidthPull * strengths[kCentres] * deviation.tail(inputs_ * rules_);
  for (const Group group : kAll) {
    sum += strengths[group] * part(group, deviation);
  }
  return sum;
}

void Priors::add_to(Matrix& hessian) const {
  const Index premises = inputs_ * rules_, first = weights_ + premises;
  for (Index w = 0; w < weights_; ++w) {
    hessian(w, w) += strengths[w % (inputs_ + 1) == 0 ? kConstants : kSlopes];
  }
  hessian.diagonal().segment(weights_, premises).array() += strengths[kCentres];
  hessian.diagonal().tail(premises).array() += kWidthPull * strengths[kCentres];
  Matrix centring = Matrix::Identity(inputs_, inputs_).array() - 1.0 / inputs_;
  centring *= strengths[kShapes];
  for (Index j = 0; j < rules_; ++j) {
    for (Index l = 0; l <= j; ++l) {
      hessian.block(first + l * inputs_, first + j * inputs_, inputs_, inputs_) +=
          ((l == j) - 1.0 / rules_) * centring;
    }
  }
}

}  // namespace limbwise::fuzzy
