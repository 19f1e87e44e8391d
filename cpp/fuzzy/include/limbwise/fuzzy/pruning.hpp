// Pruning by how little a rule answers to disturbed inputs (paper A, Eq. 11).
#pragma once

#include <optional>

#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// E[|g(x + d) - g(x)|²] for each rule's term g = strength * conclusion, in closed form. The
/// inputs x are independent standard normals, and d normal with deviation `noise`.
Vector disturbances(const Rules& rules, double noise = 0.1);

/// The least error reduction that tells a rule from noise: twice what as many random terms give,
/// and two more for the choice of its place.
double least_significant(const Rules& rules, double residual, double samples);

/// Of the rules whose error reduction is insignificant, the one that is least disturbed. If all
/// are significant but there are more than `most`, the one that reduces the error least.
std::optional<Index> rule_to_prune(const Rules& rules, const Vector& reductions, double significant,
                                   Index most);

}  // namespace limbwise::fuzzy
