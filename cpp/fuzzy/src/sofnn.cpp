#include "limbwise/fuzzy/sofnn.hpp"

#include <cmath>

#include "limbwise/fuzzy/growth.hpp"
#include "limbwise/fuzzy/pruning.hpp"

namespace limbwise::fuzzy {
namespace {

// In standard deviations. They gave the baseline its best errors on series and postures.
constexpr double kTolerance = 0.05, kSameMembership = 0.2, kFirstWidth = 1;
constexpr double kReach = 3;            // a new width, by the distance to the nearest membership
constexpr double kMinLogStrength = -2;  // the if-part criterion: 0.1354, at two widths
constexpr double kWidening = 1.05;

/// Widens the best rule, in the input where it fits worst, until it covers the sample.
void cover(Rules& rules, const EbfLayer& layer) {
  Index rule, input;
  layer.shares().row(0).maxCoeff(&rule);
  const Eigen::ArrayXd offsets = layer.inputs().transpose() - rules.centres.col(rule);
  auto widths = rules.widths.col(rule).array();
  while (-0.5 * (offsets / widths).square().sum() < kMinLogStrength) {
    (offsets / widths).abs().maxCoeff(&input);
    if (widths[input] * kWidening > kWidest) return;
    widths[input] *= kWidening;
  }
}

/// In each input, the nearest membership function if it is near, else a new one that reaches it.
void add_neuron(Rules& rules, const Vector& sample) {
  Vector centre = sample, width(rules.inputs());
  for (Index i = 0; i < rules.inputs(); ++i) {
    const Index nearest = nearest_membership(rules, sample, i);
    width[i] = std::abs(rules.centres(i, nearest) - sample[i]);
    if (width[i] > kSameMembership) {
      width[i] *= kReach;
      continue;
    }
    centre[i] = rules.centres(i, nearest);
    width[i] = rules.widths(i, nearest);
  }
  rules.add(centre, width);
}

}  // namespace

Learner::Reaction Sofnn::react(Rules& rules, const EbfLayer& layer, const Vector& error) {
  if (layer.coverage()[0] < kMinLogStrength) cover(rules, layer);
  return {error.norm() > kTolerance ? error.norm() : 0, 1};
}

void Sofnn::restructure(Rules& rules, const Matrix& novel, Index most) {
  if (rules.count() == 1) rules.widths.setConstant(kFirstWidth);
  if (novel.cols() > 0 && rules.count() < most) add_neuron(rules, novel.col(0));
  refit();
  // A rule's error reduction is the surgeon's saliency: the rise in error once the others adapt.
  Index weakest;
  const double saliency = reductions().of_rules.minCoeff(&weakest);
  const double tolerated = std::pow(0.8 * kTolerance, 2) * independent();
  if (rules.count() > 1 && (residual() + saliency < tolerated ||
                            saliency < least_significant(rules, residual(), independent()))) {
    prune(weakest);
  }
}

}  // namespace limbwise::fuzzy
