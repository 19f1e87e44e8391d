// A set's repetitions, from its swings and their beat.
#pragma once

#include "measures/src/candidates.hpp"

namespace limbwise::measures {

/// `own` are the swings of `set` that count. Small ones off the beat are dropped, and gaps in the
/// beat are filled from `all`, the swings of every curve by their turns, within the `free` seconds.
/// The beat only says where to look: it never stands in for a swing.
std::vector<Repetition> repetitions_of(const Candidate& set, std::vector<const Swing*> own,
                                       std::span<const Swing* const> all, const Stretch& free);

}  // namespace limbwise::measures
