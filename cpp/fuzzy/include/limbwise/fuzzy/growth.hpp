// A new rule for a sample that the network fails on (paper A, Eq. 12 and 13).
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// The width of a first rule, which covers all samples.
inline constexpr double kBackgroundWidth = 3;

/// For each input, the rule whose centre is nearest to the sample there.
Index nearest_membership(const Rules& rules, const Vector& sample, Index input);

/// Adds a rule on the sample, as wide as makes it overlap its nearest neighbour. Where an
/// existing centre is very near in an input, the rule shares it.
void grow_rule(Rules& rules, const Vector& sample);

}  // namespace limbwise::fuzzy
