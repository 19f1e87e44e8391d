#include "limbwise/fuzzy/drfnn.hpp"

#include <cmath>

#include "limbwise/fuzzy/growth.hpp"
#include "limbwise/fuzzy/modification.hpp"
#include "limbwise/fuzzy/pruning.hpp"

namespace limbwise::fuzzy {

Learner::Reaction Drfnn::react(Rules& rules, const EbfLayer& layer, const Vector& error) {
  const double ratio = error.norm() / (thresholds().error() + 1e-9);
  const double weight = std::clamp(ratio * ratio, 0.5, 2.0);  // Eq. 16, clipped
  if (ratio <= 1) return {0, weight};
  if (std::exp(layer.coverage()[0]) < thresholds().coverage()) return {ratio, weight};
  // The rate falls, or noise would walk the rules ever further from their best.
  modify_rule(rules, layer, error, reductions(), std::min(0.3, 30.0 / memory().seen()));
  // Detail may lie where wide rules fire well, so a covered sample can still found a rule.
  return {ratio / 2, weight};
}

void Drfnn::restructure(Rules& rules, const std::optional<Vector>& candidate, Index most) {
  // A full network grows too: the newcomer stays only if it displaces a weaker rule.
  const Index newcomer = rules.count();
  if (candidate && most > 1) grow_rule(rules, *candidate);
  refit();
  do {
    const double significant = least_significant(rules, residual(), memory().count());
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
