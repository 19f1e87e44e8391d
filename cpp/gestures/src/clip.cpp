#include "limbwise/gesture/clip.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::gesture {
namespace {

constexpr double kClearChange = 0.08;   // As a share of the largest change in the clip.
constexpr double kLargestValue = 1e12;  // Squares must fit a float.

/// How many frames, from the first or the last, pass before the pose has clearly changed.
std::size_t resting_frames(const Clip& clip, bool from_end) {
  const std::size_t frames = clip.times.size();
  const auto frame_at = [&](std::size_t i) { return from_end ? frames - 1 - i : i; };
  Eigen::ArrayXd rest = clip.pose(frame_at(0));
  std::vector<double> squares(frames);
  for (std::size_t i = 1; i < frames; ++i) {
    const auto pose = clip.pose(frame_at(i));
    squares[i] = (pose - rest).square().sum();
    if (!std::isnan(squares[i])) continue;
    rest = rest.isNaN().select(pose, rest);  // A joint rests where it is first seen.
    squares[i] = pose.isNaN().select(0, pose - rest).square().sum();
  }
  const double limit = std::pow(kClearChange, 2) * std::ranges::max(squares);
  const auto moved = std::ranges::find_if(squares, [&](double square) { return square > limit; });
  return moved == squares.end() ? 0 : moved - squares.begin() - 1;
}

}  // namespace

Clip Clip::within(Interval window) const {
  const std::size_t after = std::ranges::upper_bound(times, window.start) - times.begin();
  const std::size_t reached = std::ranges::lower_bound(times, window.end) - times.begin();
  const std::size_t first = after > 0 ? after - 1 : 0, size = joints * axes;
  const std::size_t count = std::clamp(reached, first, times.size() - 1) - first + 1;
  return {times.subspan(first, count), positions.subspan(first * size, count * size), joints, axes};
}

void check_clip(const Clip& clip) {
  require(!clip.times.empty(), "the clip has no frames");
  require(clip.axes == 2 || clip.axes == 3, "joints must have 2 or 3 coordinates");
  require(clip.joints >= 1 && clip.joints <= kMaxJoints, "a clip must have 1 to 1024 joints");
  require(clip.positions.size() == clip.times.size() * clip.joints * clip.axes,
          "times and positions differ in their number of frames");
  body::check_times(clip.times);
  const Eigen::Map<const Eigen::ArrayXd> values(clip.positions.data(), clip.positions.size());
  // The sum is much the quicker test, and settles it unless there are gaps.
  require(values.abs().sum() <= kLargestValue || !(values.abs() > kLargestValue).any(),
          "a coordinate is infinite or beyond 1e12; NaN marks a missing one");
}

Interval moving_extent(const Clip& clip) {
  const std::size_t first = resting_frames(clip, false);
  const std::size_t last = clip.times.size() - 1 - resting_frames(clip, true);
  return first < last ? Interval{clip.times[first], clip.times[last]} : clip.whole();
}

}  // namespace limbwise::gesture
