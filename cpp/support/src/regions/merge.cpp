// A heap would have to price every border of a region again whenever it grew, which takes quadratic
// time on a large flat wall. So merging goes in sweeps under a rising limit. A sweep visits the
// borders from the cheapest, prices each with its regions as they are by then, and at its end pools
// the borders that have come to join the same two regions.
#include "limbwise/regions/merge.hpp"

#include <bit>

#include "limbwise/regions/disjoint_sets.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/regions/counting_sort.hpp"

namespace limbwise::regions {
namespace {

constexpr double kFirstLimit = 1.0 / 64, kLimitGrowth = 4;

/// Costs are ranked by the leading bits of their floats: eight ranks to each doubling.
constexpr int kRankShift = 20;
constexpr std::uint32_t rank_of(float cost) {
  return std::bit_cast<std::uint32_t>(cost) >> kRankShift;
}

struct Candidate {
  Label a, b;
  float contrast;
  std::uint32_t rank;
};

inline double cost_of(const Region& a, const Region& b, double contrast,
                      const MergeOptions& options) {
  // Means are multiplied through by both areas, which leaves a single division.
  const double both = a.area * b.area, area = a.area + b.area;
  double apart = 0, between = 0;
  for (int c = 0; c < kMaxChannels; ++c) {
    const double gap = a.sums[c] * b.area - b.sums[c] * a.area;
    apart += gap * gap;
    between += a.sums[c] * a.sums[c] * b.area + b.sums[c] * b.sums[c] * a.area;
  }
  const double scatter = std::max((a.squares + b.squares) * both - between, 0.0);
  const double variance = options.tolerance * options.tolerance * both * area + scatter;
  return apart * area * contrast /
         (2 * options.tolerance * variance * (both + options.small_area * area));
}

std::vector<Candidate> cheapest_first(const Graph& graph, double limit,
                                      const MergeOptions& options) {
  std::vector<Candidate> found(graph.borders.size() + 1), sorted;
  std::size_t count = 0;
  for (const Border& border : graph.borders) {
    const float contrast = border.contrast / border.length;
    const double cost =
        cost_of(graph.regions[border.a], graph.regions[border.b], contrast, options);
    found[count] = {border.a, border.b, contrast, rank_of(std::abs(static_cast<float>(cost)))};
    count += cost <= limit;
  }
  found.resize(count);
  counting_sort(found, sorted, rank_of(1) + 1, [](const Candidate& it) { return it.rank; });
  return sorted;
}

/// Returns each region's label in the merged graph, or nothing if no two merged.
std::vector<Label> sweep(Graph& graph, double limit, const MergeOptions& options) {
  const std::vector<Candidate> candidates = cheapest_first(graph, limit, options);
  if (candidates.empty()) return {};
  runtime::checkpoint();
  std::vector<Region>& regions = graph.regions;
  DisjointSets sets(regions.size());
  for (const Candidate& candidate : candidates) {
    const Label a = sets.find(candidate.a), b = sets.find(candidate.b);
    if (a == b || cost_of(regions[a], regions[b], candidate.contrast, options) > limit) continue;
    regions[std::min(a, b)].absorb(regions[std::max(a, b)]);
    sets.join(a, b);
  }
  std::vector<Label> labels = std::move(sets).numbered();
  Label count = 0;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    regions[count] = regions[i];
    count += labels[i] == count;
  }
  if (std::size_t(count) == regions.size()) return {};
  regions.resize(count);
  for (Border& border : graph.borders) border.a = labels[border.a], border.b = labels[border.b];
  runtime::checkpoint();
  pool_borders(graph);
  return labels;
}

}  // namespace

Partition merge(Graph graph, const MergeOptions& options) {
  check_fields(options);
  check(graph);
  const auto out_of_order = [](const Border& first, const Border& next) {
    return std::pair(first.a, first.b) >= std::pair(next.a, next.b);
  };
  if (std::ranges::any_of(graph.borders, [](const Border& it) { return it.a >= it.b; }) ||
      std::ranges::adjacent_find(graph.borders, out_of_order) != graph.borders.end()) {
    pool_borders(graph);
  }
  std::vector<Label> labels = DisjointSets(graph.regions.size()).numbered();
  for (double limit = kFirstLimit;; limit = std::min(limit * kLimitGrowth, 1.0)) {
    runtime::checkpoint();
    const std::vector<Label> merged = sweep(graph, limit, options);
    if (!merged.empty()) {
      for (Label& label : labels) label = merged[label];
    } else if (limit == 1) {
      return {std::move(labels), std::move(graph)};
    }
  }
}

}  // namespace limbwise::regions
