#include "capture/src/lift/views/matching.hpp"

#include "capture/src/lift/views/synchronisation.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

constexpr std::size_t kMostOffsets = 5;
constexpr Adjustment kRough{3, 24};
constexpr double kStillness = 0.3;

Match match_at(const Track& first, const Track& second, double offset) {
  std::array<Station, 2> stations{{{&first}, {&second}}};
  stations[1].offset = offset;
  const auto times = shared_times(stations[0], stations[1], 0.1, kRough.moments);
  if (times.empty()) return {};
  superimpose(stations[0], stations[1], times);
  adjust(stations, kRough);
  const double middle = times[times.size() / 2];
  return {middle - stations[1].own_time(middle), agreement_of(stations[0], stations[1])};
}

}  // namespace

double Match::doubt() const {
  if (agreement.seconds < kShortestOverlap) return INFINITY;
  return doubt_of((agreement.mismatch + kStillness) / (agreement.movement + kStillness),
                  agreement.seconds);
}

bool Match::is_same_take() const { return doubt() < INFINITY; }

Match match_tracks(const Track& first, const Track& second, std::optional<double> offset) {
  const auto offsets = offset ? std::vector{*offset} : likely_offsets(first, second, kMostOffsets);
  std::vector<Match> matches(offsets.size());
  runtime::parallel_for(offsets.size(),
                        [&](std::size_t i) { matches[i] = match_at(first, second, offsets[i]); });
  return matches.empty() ? Match{} : std::ranges::min(matches, {}, &Match::doubt);
}

}  // namespace limbwise::lift
