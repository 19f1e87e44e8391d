#include "limbwise/fuzzy/modification.hpp"

#include <algorithm>
#include <cmath>

namespace limbwise::fuzzy {
namespace {

constexpr double kLongestStep = 0.05;  // in log width, or in widths

}  // namespace

void modify_rule(Rules& rules, const EbfLayer& layer, const Vector& error,
                 const OrthogonalLeastSquares::Reductions& reductions, double rate) {
  Index rule, input;
  layer.shares().row(0).transpose().cwiseProduct(reductions.of_rules).maxCoeff(&rule);
  reductions.of_terms.segment(rule * rules.terms() + 1, rules.inputs()).maxCoeff(&input);

  // How the output answers to the rule's log strength, and that to its widths and centre.
  const Vector sensitivity =
      layer.shares()(0, rule) * (layer.conclusions(rule) - layer.outputs()).transpose();
  const Eigen::ArrayXd offsets = (layer.inputs().transpose() - rules.centres.col(rule)).array() /
                                 rules.widths.col(rule).array();
  const double slope_squared = sensitivity.squaredNorm() *
                               (offsets.square().square().sum() + offsets[input] * offsets[input]);
  const double step = rate * sensitivity.dot(error) / (slope_squared + error.squaredNorm());

  const auto bounded = [](double value) { return std::clamp(value, -kLongestStep, kLongestStep); };
  rules.centres(input, rule) += rules.widths(input, rule) * bounded(step * offsets[input]);
  for (Index i = 0; i < rules.inputs(); ++i) {
    const double width = rules.widths(i, rule) * std::exp(bounded(step * offsets[i] * offsets[i]));
    rules.widths(i, rule) = std::clamp(width, kNarrowest, kWidest);
  }
}

}  // namespace limbwise::fuzzy
