// Rows that repeat each other, as neighbouring video frames and repeated visits do. They share
// their noise, so they count as fewer: weight = 1 / (1 + Σ correlation with each near row),
// the design effect of a cluster sample (Kish 1965).
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// Each sample's weight, from 0 to 1. Rows are near if they are closer than as many independent
/// ones would lie, and correlated as far as their targets differ by less than a model's mean
/// squared error, `noise`. Each is compared with at most `window` rows on either side of it.
Vector independence(const Samples& samples, double noise, Index window);

/// At most `count` of the samples, none of them a copy of another.
Samples distinct(const Samples& samples, Index count);

/// The rank, by distance from a sample, of the first that is surely no copy of it.
Index first_distinct_rank(const Samples& samples, Index sample);

/// About `count` of the samples, in their order. Redundant ones go first, and leave their weight
/// to those that stay.
Samples thinned(const Samples& samples, Index count);

}  // namespace limbwise::fuzzy
