// The dynamic regulated fuzzy neural network (paper A, §3.1). A sample whose error is above its
// threshold grows a rule if none covers it, and otherwise modifies the one that does.
#pragma once

#include "limbwise/fuzzy/learner.hpp"

namespace limbwise::fuzzy {

/// A part to do without, for measuring what it adds.
enum class Ablation {
  kNone,
  kGrowth,          ///< The latest sample is the only place offered for a rule, surprising or not.
  kErrorReduction,  ///< Every rule offered is taken, and a full network loses the least disturbed.
  kPruning,         ///< No rule is removed.
};

class Drfnn : public Learner {
 public:
  Drfnn(Index inputs, Index outputs, const LearnerOptions& options,
        Ablation without = Ablation::kNone)
      : Learner(inputs, outputs, options), without_(without) {}

 private:
  Reaction react(Rules& rules, const EbfLayer& layer, const Vector& error) override;
  void restructure(Rules& rules, const Matrix& novel, Index most) override;
  bool has_readable_rules() const override { return true; }
  void grow(Rules& rules, const Matrix& novel, Index most);

  Ablation without_;
};

}  // namespace limbwise::fuzzy
