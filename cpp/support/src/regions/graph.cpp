#include "limbwise/regions/graph.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/regions/counting_sort.hpp"

namespace limbwise::regions {

void check(const Graph& graph) {
  constexpr std::size_t kMax = std::numeric_limits<Label>::max();
  require(graph.regions.size() < kMax && graph.borders.size() < kMax,
          "a graph may have at most 2 billion regions and as many borders");
  for (const Region& region : graph.regions) {
    double everything = region.area + region.squares;
    for (double sum : region.sums) everything += sum;
    require(std::isfinite(everything), "the regions' areas and values must be finite");
    require(region.area > 0, "every region needs an area above 0");
  }
  const auto exists = [&](Label label) { return std::size_t(label) < graph.regions.size(); };
  for (const Border& border : graph.borders) {
    require(exists(border.a) && exists(border.b), "a border names a region that does not exist");
    require(
        border.length > 0 && border.contrast >= 0 && std::isfinite(border.length + border.contrast),
        "every border needs a finite length above 0 and a finite contrast of at least 0");
  }
}

void pool_borders(Graph& graph) {
  std::vector<Border>& borders = graph.borders;
  std::size_t kept = 0;
  for (const Border border : borders) {
    borders[kept] = {std::min(border.a, border.b), std::max(border.a, border.b), border.length,
                     border.contrast};
    kept += border.a != border.b;
  }
  borders.resize(kept);
  std::vector<Border> by_b;
  runtime::checkpoint();
  counting_sort(borders, by_b, graph.regions.size(), [](const Border& it) { return it.b; });
  runtime::checkpoint();
  counting_sort(by_b, borders, graph.regions.size(), [](const Border& it) { return it.a; });
  runtime::checkpoint();
  kept = 0;
  for (const Border border : borders) {
    if (kept > 0 && borders[kept - 1].a == border.a && borders[kept - 1].b == border.b) {
      borders[kept - 1].length += border.length;
      borders[kept - 1].contrast += border.contrast;
    } else {
      borders[kept++] = border;
    }
  }
  borders.resize(kept);
}

}  // namespace limbwise::regions
