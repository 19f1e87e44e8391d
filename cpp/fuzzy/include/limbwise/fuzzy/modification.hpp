// Adjusting a rule that covers a sample but fails on it (paper A, §3.1.3, Eq. 14 and 15).
#pragma once

#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// `layer` holds the one sample, and `error` is its target less its output.
///
/// The rule is chosen by share times error reduction. Its log widths, and its centre along the
/// input whose term reduces the error most, take a bounded step down the error's gradient. It
/// removes at most the share `rate` of the error.
void modify_rule(Rules& rules, const EbfLayer& layer, const Vector& error,
                 const OrthogonalLeastSquares::Reductions& reductions, double rate);

}  // namespace limbwise::fuzzy
