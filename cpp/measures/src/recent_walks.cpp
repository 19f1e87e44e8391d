#include "measures/src/recent_walks.hpp"

#include "limbwise/measures/mobility/gait.hpp"

namespace limbwise::measures {
namespace {

constexpr std::size_t kFrames = 300;  // Ten seconds hold enough of the slowest steps.
constexpr double kBeside = 1;         // Seconds. The newest step is not yet part of its walk.

}  // namespace

void RecentWalks::push(double time, const body::Pose& pose) {
  if (times_.size() == 2 * kFrames) {
    times_.erase(times_.begin(), times_.begin() + kFrames);
    poses_.erase(poses_.begin(), poses_.begin() + kFrames);
  }
  times_.push_back(time), poses_.push_back(pose);
}

void RecentWalks::update() {
  const std::size_t count = std::min(times_.size(), kFrames);
  if (count == 0) return;
  const mobility::Signals signals({std::span(times_).last(count), std::span(poses_).last(count)});
  for (const mobility::Walk& walk : mobility::find_walks(signals, false)) {
    const Stretch own = {walk.start - kBeside, walk.end + kBeside};
    const auto known = std::ranges::find_if(
        walks_, [&](const Stretch& other) { return own[0] <= other[1] && other[0] <= own[1]; });
    if (known == walks_.end()) {
      walks_.push_back(own);
    } else {
      *known = {std::min(own[0], (*known)[0]), std::max(own[1], (*known)[1])};
    }
  }
}

int RecentWalks::count(const RepetitionSet& set) const {
  const auto is_step = [&](const Repetition& one) {
    return std::ranges::any_of(
        walks_, [&](const Stretch& walk) { return walk[0] <= one.turn && one.turn <= walk[1]; });
  };
  const auto steps = std::ranges::count_if(set.repetitions, is_step);
  // The rest of an unknown movement that is partly steps is a start, a stumble or a turn.
  return steps > 0 && set.exercise < 0 ? 0 : std::ssize(set.repetitions) - steps;
}

void RecentWalks::forget_before(double time) {
  std::erase_if(walks_, [&](const Stretch& walk) { return walk[1] < time; });
}

}  // namespace limbwise::measures
