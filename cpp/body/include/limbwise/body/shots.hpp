// The shots of footage that has cuts.
#pragma once

#include "limbwise/body/timeline.hpp"

namespace limbwise::body {

/// The frames before, between and after `cuts`: the times at which later shots begin, in order.
inline std::vector<Run> shots_of(Times times, std::span<const double> cuts) {
  std::vector<Run> shots{{0, times.size()}};
  for (const double cut : cuts) {
    const std::size_t first = std::ranges::lower_bound(times, cut) - times.begin();
    if (first <= shots.back().first || first == times.size()) continue;
    shots.back().end = first;
    shots.push_back({first, times.size()});
  }
  return shots;
}

}  // namespace limbwise::body
