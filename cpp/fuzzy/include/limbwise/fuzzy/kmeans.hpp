// A second start for refinement: centres by Lloyd's k-means. There must be a sample.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// `count` rules, at least as many as before, moved to the means of their nearest samples and
/// made wide enough to overlap. They conclude zero.
Rules kmeans_rules(const Rules& rules, const Matrix& inputs, Index count);

}  // namespace limbwise::fuzzy
