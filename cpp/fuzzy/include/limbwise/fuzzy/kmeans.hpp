// A second start for refinement: centres by Lloyd's k-means. There must be a sample.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// `count` rules, moved from `rules` to the means of their nearest samples. Distances weigh each
/// input by its `relevance`, and widths are `overlap` times the distance to the nearest rule. They
/// conclude zero.
Rules kmeans_rules(const Rules& rules, const Matrix& inputs, Index count, const Vector& relevance,
                   double overlap);

}  // namespace limbwise::fuzzy
