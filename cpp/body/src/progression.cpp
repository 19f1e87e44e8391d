#include "body/src/progression.hpp"

#include <Eigen/Geometry>

#include "limbwise/body/swing.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr double kStride = 1.2;  // seconds, over which the sway of the pelvis cancels
constexpr double kLongestGap = 0.5;
// Travel takes over from the feet between these metres in a stride, and between these cosines of
// the angle from one to the other: 30 and 20 degrees.
constexpr double kShuffling = 0.35, kWalking = 0.7, kAskew = 0.866, kInLine = 0.94;
// Of a foot's length. Feet that point up or down any more, as when lying, face nowhere.
constexpr double kLeastLevel = 0.5;

Vector3d level(const Vector3d& vector) { return {vector.x(), 0, vector.z()}; }

/// Zero unless both feet are known.
Vector3d feet_of(const Pose& pose) {
  const Vector3d left = kLinks[kLeftFoot].in(pose), right = kLinks[kRightFoot].in(pose);
  const Vector3d mean = level(left / left.norm() + right / right.norm()) / 2;
  return mean.hasNaN() ? Vector3d::Zero() : mean;
}

Vector3d blended(const Vector3d& travel, const Vector3d& feet, const Pose& pose) {
  const bool has_feet = feet.norm() > kLeastLevel;
  const Vector3d facing =
      (has_feet ? feet : kLinks[kHipLine].in(pose).cross(Vector3d::UnitY())).normalized();
  const Vector3d line = (travel.dot(facing) < 0 ? -1 : 1) * travel.normalized();
  const double share = smoothstep(travel.norm(), kShuffling, kWalking) *
                       smoothstep(line.dot(facing), kAskew, kInLine);
  if (has_feet) return share * line + (1 - share) * facing;
  return share > 0.5 ? line : Vector3d::Constant(NAN);
}

}  // namespace

std::vector<Vector3d> progression(Times times, std::span<const Pose> poses) {
  std::vector<Vector3d> ahead(poses.size(), Vector3d::Constant(NAN)), feet_before;
  std::vector<std::size_t> frames;
  const auto has_hips = [&](std::size_t t) { return !kPelvis.in(poses[t]).hasNaN(); };
  for (const Run& run : find_runs(times, kLongestGap, has_hips)) {
    frames.clear();
    feet_before.assign(1, Vector3d::Zero());
    for (std::size_t t = run.first; t < run.end; ++t) {
      if (!has_hips(t)) continue;
      frames.push_back(t);
      feet_before.emplace_back(feet_before.back() + feet_of(poses[t]));
    }
    std::size_t first = 0, last = 0;
    for (const std::size_t t : frames) {
      // Near an end of the run, the stride stays whole.
      const double latest = std::min(times[t] - kStride / 2, times[run.end - 1] - kStride);
      const double start = std::max(latest, times[run.first]);
      while (times[frames[first]] < start - 1e-6) ++first;
      while (last + 1 < frames.size() && times[frames[last + 1]] < start + kStride + 1e-6) ++last;
      const Vector3d travel = kPelvis.in(poses[frames[last]]) - kPelvis.in(poses[frames[first]]);
      const Vector3d feet = (feet_before[last + 1] - feet_before[first]) / (last + 1.0 - first);
      ahead[t] = blended(level(travel), feet, poses[t]);
    }
  }
  return ahead;
}

}  // namespace limbwise::body
