// Probabilistic region merging on any adjacency graph (Algorithm 2 of the chain-graph paper).
//
// Two neighbours merge while the edge evidence of their border is at most the likelihood that they
// are one region:
//
//   lambda = exp(-tolerance / mean contrast)  <=  eta = exp(-d^2 / 2)
//   d^2 = |mean_a - mean_b|^2 / ((tolerance^2 + pooled variance) * (1 + small_area (1/A + 1/B)))
//
// where A and B are their areas, so that small regions merge more easily.
#pragma once

#include "limbwise/regions/graph.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::regions {

struct MergeOptions {
  /// A difference that means nothing, in the values' own unit. The default suits 8-bit pictures.
  double tolerance = 12;
  /// The mean of a region smaller than this is not trusted.
  double small_area = 64;

  static void fields(auto& self, auto visit) {
    visit("tolerance", self.tolerance, Range{1e-12, 1e12});
    visit("small_area", self.small_area, Range{0, 1e12});
  }
};

/// Merges the cheapest borders first, until all cost more than 1; the cost is log(eta) /
/// log(lambda). Borders may repeat, in any order. The result has a label for each region of
/// `graph`, numbered in order of first appearance.
Partition merge(Graph graph, const MergeOptions& options = {});

}  // namespace limbwise::regions
