// The self-organising fuzzy neural network of Leng, Prasad and McGinnity: paper A's baseline.
#pragma once

#include "limbwise/fuzzy/learner.hpp"

namespace limbwise::fuzzy {

/// Fixed thresholds, widths that only grow, and pruning as by the optimal brain surgeon.
class Sofnn : public Learner {
 public:
  using Learner::Learner;

 private:
  Reaction react(Rules& rules, const EbfLayer& layer, const Vector& error) override;
  void restructure(Rules& rules, const Matrix& novel, Index most) override;
};

}  // namespace limbwise::fuzzy
