// Refinement by first derivatives: for classes, and for networks too large for second ones.
// Adam (Kingma and Ba 2015) on minibatches, for the loss plus the penalty of priors.hpp.
#pragma once

#include "limbwise/fuzzy/anchors.hpp"
#include "limbwise/fuzzy/ebf_layer.hpp"

namespace limbwise::fuzzy {

/// The derivative, by Rules::parameters(), of half the squared error or of the cross-entropy,
/// weighted and summed over the block that `layer` holds.
Vector loss_gradient(const Rules& rules, const EbfLayer& layer, const Columns& targets,
                     const Eigen::Ref<const Vector>& weights, Loss loss);

/// The same of half the anchors' penalty. For classes, the gaps in logits are weighted by those in
/// probability.
Vector anchor_gradient(const Rules& rules, const Anchors& anchors, Loss loss);

/// Adam on the loss and fixed priors. The samples must be in random order. Returns the priors of
/// the weights.
Ridge refine_by_descent(Rules& rules, const Samples& samples, Loss loss, bool readable);

}  // namespace limbwise::fuzzy
