// The dynamic regulated fuzzy neural network (paper A, §3.1).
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
