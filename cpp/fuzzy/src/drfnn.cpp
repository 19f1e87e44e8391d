#include "limbwise/fuzzy/drfnn.hpp"

#include <cmath>

#include "limbwise/fuzzy/growth.hpp"
#include "limbwise/fuzzy/modification.hpp"
#include "limbwise/fuzzy/pruning.hpp"

namespace limbwise::fuzzy {

namespace {

/// A candidate is judged with the other rules' shares held, which understates what it gains. So
/// one that promises this share of what is needed gets a trial.
constexpr double kPromising = 0.3;

}  // namespace

Learner::Reaction Drfnn::react(Rules& rules, const EbfLayer& layer, const Vector& error) {
  const double ratio = error.norm() / (thresholds().error() + 1e-9);
  const double weight = std::clamp(ratio * ratio, 0.5, 2.0);  // Eq. 16, clipped
  const bool covered = std::exp(layer.coverage()[0]) >= thresholds().coverage();
  // The rate falls, or noise would walk the rules ever further from their best.
  if (ratio > 1 && covered)
    modify_rule(rules, layer, error, reductions(), std::min(0.3, 30.0 / memory().seen()));
  if (without_ == Ablation::kGrowth) return {static_cast<double>(memory().seen()), weight};
  // Detail may lie where wide rules fire well, so a covered sample can still found a rule.
  return {ratio <= 1 ? 0 : covered ? ratio / 2 : ratio, weight};
}

void Drfnn::grow(Rules& rules, const Matrix& novel, Index most) {
  const Rules candidates = candidate_rules(rules, novel);
  Index best = 0;
  if (without_ != Ablation::kErrorReduction) {
    // A full network grows too, if the newcomer may displace a weaker rule.
    const double weakest = rules.count() < most ? 0 : reductions().of_rules.minCoeff();
    const double needed = std::max(least_significant(rules, residual(), independent()), weakest);
    if (reductions_of(candidates).maxCoeff(&best) < kPromising * needed) return;
  }
  rules.add(candidates.centres.col(best), candidates.widths.col(best));
  refit();
}

void Drfnn::restructure(Rules& rules, const Matrix& novel, Index most) {
  const Index newcomer = rules.count();
  refit();
  const bool room = without_ == Ablation::kPruning ? newcomer < most : most > 1;
  if (novel.cols() > 0 && room) {
    grow(rules, without_ == Ablation::kGrowth ? novel.leftCols(1) : novel.leftCols(novel.cols()),
         most);
  }
  if (without_ == Ablation::kPruning) return;
  if (without_ == Ablation::kErrorReduction) {
    for (Index rule; rules.count() > most; prune(rule)) disturbances(rules).minCoeff(&rule);
    return;
  }
  do {
    const double significant = least_significant(rules, residual(), independent());
    auto rule = rule_to_prune(rules, reductions().of_rules, significant, most);
    if (!rule) return;
    // Error reduction leaves out that the other rules' shares change, so it is put to the test.
    if (*rule != newcomer && rules.count() <= most + 1) {
      const double gain = newcomer < rules.count() ? reductions().of_rules[newcomer] : 0;
      const bool forced = rules.count() > most;
      if (residual_without(*rule) - residual() > std::max(significant, forced ? gain : 0)) {
        if (newcomer < rules.count() && (forced || gain < significant))
          rule = newcomer;
        else if (!forced)
          return;
      }
    }
    prune(*rule);
  } while (rules.count() > most);
}

}  // namespace limbwise::fuzzy
