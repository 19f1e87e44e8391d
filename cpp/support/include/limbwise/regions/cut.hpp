// The most probable two-way labelling of a chain graph, as a minimum cut (Greig et al. 1989):
//   maximise Σᵢ xᵢ log_oddsᵢ - Σ strength |x_a - x_b| over x in {0, 1}
// It is exact because no strength is negative.
#pragma once

#include "limbwise/regions/graph.hpp"

namespace limbwise::regions {

/// What it costs, in log-odds, to give two regions different labels. At least 0.
struct Bond {
  Label a, b;
  double strength;
};

/// 1 for each chosen region. The choice maximises the chosen regions' `log_odds` less the strengths
/// of the bonds that it breaks, both rounded to 1/1024. In a tie, the fewest are chosen.
std::vector<std::uint8_t> most_probable(std::span<const double> log_odds,
                                        std::span<const Bond> bonds);

}  // namespace limbwise::regions
