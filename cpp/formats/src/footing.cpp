#include "formats/src/footing.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/body/model.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using body::Run;
using body::Times;
using Eigen::Vector3d;

constexpr double kSpeedReach = 0.03;  // seconds to either side over which a speed is taken
constexpr double kFastestStill = 0.3, kSlowestMoving = 0.02;                    // metres a second
constexpr double kWidestStill = 0.035;                                          // metres
constexpr double kShortestStance = 0.06, kShortestOnStep = 0.3;                 // seconds
constexpr double kLongestLapse = 0.15;                                          // seconds
constexpr double kLowestStep = 0.07, kHighestAnkle = 0.2, kLevelWithin = 0.03;  // metres
// Sines of the pitch at which a foot may be flat: before its own is known, and after.
constexpr double kMaybeFlat = 0.5, kNearlyFlat = 0.2;

/// A point is still while it is slow, unless it gets somewhere: then only its slower parts are.
class Stillness {
 public:
  Stillness(Times times, auto point) : times_(times), still_(times.size()) {
    const std::size_t count = times.size();
    for (std::size_t i = 0; i < count; ++i) points_.push_back(point(i));
    for (std::size_t i = 0, before = 0, after = 0; i < count; ++i) {
      while (before + 1 < i && times[i] - times[before + 1] >= kSpeedReach) ++before;
      while (after + 1 < count && times[after] - times[i] < kSpeedReach) ++after;
      const double way = (points_[after] - points_[before]).norm();
      speeds_.push_back(after > before ? way / (times[after] - times[before]) : 0);
    }
    mark({0, count}, kFastestStill);
  }

  bool operator[](std::size_t frame) const { return still_[frame]; }

 private:
  void mark(Run within, double fastest) {
    const auto is_slow = [&](std::size_t i) { return speeds_[i] < fastest; };
    for_each_run(within, is_slow, [&](Run run) {
      const double seconds = times_[run.end - 1] - times_[run.first];
      if (seconds < kShortestStance && run.size() < times_.size()) return;
      Eigen::AlignedBox3d box;
      for (const Vector3d& point : run.of(points_)) box.extend(point);
      if (box.diagonal().norm() < kWidestStill) {
        std::fill_n(still_.begin() + run.first, run.size(), true);
      } else if (fastest > kSlowestMoving) {
        mark(run, 0.7 * fastest);
      }
    });
  }

  Times times_;
  std::vector<Vector3d> points_;
  std::vector<double> speeds_;
  std::vector<bool> still_;
};

/// No end of a foot leaves the ground and lands again at once, and in the same place.
void bridge_lapses(Times times, std::vector<Support>& supports, bool Support::* end, auto point) {
  Eigen::AlignedBox3d stance;
  std::size_t left = 0;  // the frame after the last that was planted
  for_each_run(
      {0, times.size()}, [&](std::size_t i) { return supports[i].*end; },
      [&](Run run) {
        Eigen::AlignedBox3d own;
        for (std::size_t i = run.first; i < run.end; ++i) own.extend(point(i));
        const bool is_lapse = left > 0 && times[run.first] - times[left - 1] < kLongestLapse &&
                              stance.merged(own).diagonal().norm() < 2 * kWidestStill;
        for (std::size_t i = left; is_lapse && i < run.first; ++i) supports[i].*end = true;
        stance = is_lapse ? stance.merged(own) : own;
        left = run.end;
      });
}

double rise_of(const FootPose& pose) { return (pose.turn * Vector3d::UnitZ()).y(); }

struct FlatFoot {
  double pitch = 0, ankle = body::kAnkleHeight, toe = body::kToeHeight;
};

/// From the lowest of the frames in which both ends are at rest.
FlatFoot flat_foot(const FootTrack& foot) {
  std::vector<std::size_t> frames;
  for (std::size_t i = 0; i < foot.poses.size(); ++i) {
    const FootPose& pose = foot.poses[i];
    const bool is_upright = (pose.turn * Vector3d::UnitY()).y() > kMaybeFlat;
    const bool is_low = pose.ankle.y() < kHighestAnkle && std::abs(rise_of(pose)) < kMaybeFlat;
    if (foot.supports[i].both() && is_upright && is_low) frames.push_back(i);
  }
  if (frames.empty()) return {};
  const auto over_frames = [&](double share, auto value) {
    std::vector<double> values(frames.size());
    std::ranges::transform(frames, values.begin(), value);
    return quantile(values, share);
  };
  const auto ankle = [&](std::size_t i) { return foot.poses[i].ankle.y(); };
  const double highest = over_frames(0.1, ankle) + kLevelWithin;
  std::erase_if(frames, [&](std::size_t i) { return ankle(i) > highest; });
  if (foot.toes.empty()) return {.ankle = over_frames(0.5, ankle)};
  return {std::asin(over_frames(0.5, [&](std::size_t i) { return rise_of(foot.poses[i]); })),
          over_frames(0.5, ankle),
          over_frames(0.5, [&](std::size_t i) { return foot.toes[i].y(); })};
}

/// An end that is still may be held in the air, and a whole foot may stand on a step.
void find_ground(Times times, const FlatFoot& flat, FootTrack& foot) {
  const bool has_toes = !foot.toes.empty();
  for (std::size_t i = 0; has_toes && i < times.size(); ++i) {
    foot.supports[i].heel &= rise_of(foot.poses[i]) > -kNearlyFlat;
    foot.supports[i].toe &= rise_of(foot.poses[i]) < kNearlyFlat;
  }
  const auto is_supported = [&](std::size_t i) { return foot.supports[i].any(); };
  for_each_run({0, times.size()}, is_supported, [&](Run stance) {
    std::vector<double> heights;
    for (std::size_t i = stance.first; i < stance.end; ++i) {
      const double heel = foot.poses[i].ankle.y() - flat.ankle;
      heights.push_back(has_toes ? std::min(heel, foot.toes[i].y() - flat.toe) : heel);
    }
    const double height = median(heights);
    if (height < kLowestStep) return;
    const bool is_passing = times[stance.end - 1] - times[stance.first] < kShortestOnStep;
    for (Support& support : stance.of(foot.supports)) {
      support = is_passing ? Support{} : Support{support.heel, support.toe, height};
    }
  });
}

}  // namespace

double find_footing(Times times, FootTrack& foot) {
  const bool is_told = !foot.supports.empty(), has_toes = !foot.toes.empty();
  if (!is_told) {
    const Stillness ankle(times, [&](std::size_t i) { return foot.poses[i].ankle; });
    const Stillness toe = has_toes ? Stillness(times, [&](auto i) { return foot.toes[i]; }) : ankle;
    for (std::size_t i = 0; i < times.size(); ++i) foot.supports.push_back({ankle[i], toe[i]});
  }
  bridge_lapses(times, foot.supports, &Support::heel, [&](auto i) { return foot.poses[i].ankle; });
  if (has_toes)
    bridge_lapses(times, foot.supports, &Support::toe, [&](auto i) { return foot.toes[i]; });
  // Nothing shows such a foot's pitch, so it is taken to stand flat.
  for (std::size_t i = 0; !has_toes && i < times.size(); ++i) {
    foot.supports[i].toe = foot.supports[i].heel;
  }
  const FlatFoot flat = flat_foot(foot);
  const Eigen::Quaterniond levelling(Eigen::AngleAxisd(flat.pitch, Vector3d::UnitX()));
  for (FootPose& pose : foot.poses) pose.turn *= levelling;
  if (!is_told) find_ground(times, flat, foot);
  return flat.ankle;
}

}  // namespace limbwise::formats
