// The dynamic regulated fuzzy neural network (paper A, §3.1). A sample whose error is above its
// threshold grows a rule if none covers it, and otherwise modifies the one that does.
#pragma once

#include "limbwise/fuzzy/learner.hpp"

namespace limbwise::fuzzy {

class Drfnn : public Learner {
 public:
  using Learner::Learner;

 private:
  Reaction react(Rules& rules, const EbfLayer& layer, const Vector& error) override;
  void restructure(Rules& rules, const std::optional<Vector>& candidate, Index most) override;
};

}  // namespace limbwise::fuzzy
