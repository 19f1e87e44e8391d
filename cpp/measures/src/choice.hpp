// Which candidates are exercise, and which wins where they overlap.
#pragma once

#include "measures/src/candidates.hpp"

namespace limbwise::measures {

/// The sets, without overlaps, in order of time.
std::vector<RepetitionSet> choose_sets(std::span<const Candidate* const> candidates,
                                       const Catalogue& catalogue, const History& history);

}  // namespace limbwise::measures
