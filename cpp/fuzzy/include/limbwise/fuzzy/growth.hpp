// A new rule for a sample that the network fails on (paper A, Eq. 12 and 13).
#pragma once

#include <algorithm>
#include <cmath>

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// The width of a first rule, which covers all samples. A wide one leaves later rules to offset it,
/// which is hard to read.
inline double background_width(Index inputs, bool readable) {
  return readable ? std::max(0.4 * std::sqrt(inputs), 1.0) : 3;
}

/// For each input, the rule whose centre is nearest to the sample there.
Index nearest_membership(const Rules& rules, const Vector& sample, Index input);

/// Two rules for each column of `samples`, centred on it: one as wide as makes it overlap its
/// nearest neighbour, and one for detail. Where an existing centre is very near in an input, they
/// share it.
Rules candidate_rules(const Rules& rules, const Matrix& samples);

}  // namespace limbwise::fuzzy
