// The final refinement of centres and widths, once the rules are found.
#pragma once

#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// Fits every parameter to the samples, which must be in random order. Rules born on
/// outlying samples can end in poor minima, so for squared error it also tries up to `most` rules,
/// spread evenly. Returns the ridge that suits the result.
Ridge refine_rules(Rules& rules, const Samples& samples, Loss loss, const Ridge& ridge, Index most);

}  // namespace limbwise::fuzzy
