// The final refinement of centres and widths, once the rules are found.
#pragma once

#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

struct Refinement {
  Loss loss;
  Ridge ridge;  ///< That which the rules were found with.
  Index most;   ///< Rules.
  bool readable;
  double tolerance;
};

/// Fits every parameter to the samples, which must be in random order. Rules born on outlying
/// samples can end in poor minima, so for squared error it also tries rules that are spread evenly.
/// Returns the ridge that suits the result.
Ridge refine_rules(Rules& rules, const Samples& samples, const Refinement& options);

}  // namespace limbwise::fuzzy
