// Refinement by first derivatives: for classes, and for networks too large for second ones.
// Adam (Kingma and Ba 2015) on minibatches, for the loss plus the penalty of priors.hpp.
#pragma once

#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// The derivative, by Rules::parameters(), of half the squared error or of the cross-entropy,
/// summed over the block that `layer` holds.
Vector loss_gradient(const Rules& rules, const EbfLayer& layer, const Columns& targets, Loss loss);

/// Adam on the loss and fixed priors. The samples must be in random order. Returns the priors of
/// the weights.
Ridge refine_by_descent(Rules& rules, const Samples& samples, Loss loss);

}  // namespace limbwise::fuzzy
