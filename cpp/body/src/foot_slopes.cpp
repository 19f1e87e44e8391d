#include "limbwise/body/foot_slopes.hpp"

#include <Eigen/Geometry>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr std::size_t kMaxSamples = 2000;
// Degrees. Marker sets have about 10, and the steepest rigs about 40.
constexpr double kLeastSlope = -5, kSteepestSlope = 45;
constexpr double kLevelSole = 10;       // degrees of the line from heel to toe
constexpr double kUprightShank = 0.75;  // a cosine: about 40 degrees
constexpr double kHighestAnkle = 0.2;   // metres, since a floor is only roughly at 0
constexpr double kReach = 0.03;         // seconds each way, over which stillness is judged
constexpr double kStillFoot = 40;       // degrees a second
constexpr double kAboveLowest = 0.1;    // lengths of the foot

double slope_of(const Vector3d& line) { return -kDegrees * std::asin(line.y() / line.norm()); }

bool is_plausible(double slope) { return slope > kLeastSlope && slope < kSteepestSlope; }

/// By its pitch alone, which a treadmill or a moving camera does not change.
bool is_still(const MotionView& motion, std::size_t t, int side) {
  const Times times = motion.times;
  const auto after = std::ranges::lower_bound(times, times[t] + kReach) - times.begin();
  const auto before = std::ranges::upper_bound(times, times[t] - kReach) - times.begin();
  const auto pitch = [&](std::size_t i) {
    return slope_of(kLinks[kLeftFoot + side].in(motion.poses[i]));
  };
  const std::size_t first = before - (before > 0), last = after - (after == std::ssize(times));
  const double turn = std::abs(pitch(t) - pitch(first)) + std::abs(pitch(last) - pitch(t));
  return turn < kStillFoot * std::min(times[last] - times[first], 0.2);
}

double slope_of_foot(const MotionView& motion, int side) {
  struct Stand {
    double slope, height, length;
  };
  std::vector<Stand> stands;
  std::vector<double> slopes, against_heel, heights;
  const std::size_t count = motion.poses.size(), samples = std::min(count, kMaxSamples);
  for (std::size_t i = 0; i < samples; ++i) {
    const std::size_t t = i * count / samples;
    const Pose& pose = motion.poses[t];
    const Vector3d ankle = pose.col(kLeftAnkle + side), toe = pose.col(kLeftToe + side);
    const Vector3d foot = toe - ankle, shank = kLinks[kLeftShank + side].in(pose);
    const Vector3d sole = toe - motion.landmark(kLeftHeel + side, t);
    const Vector3d left = sole.cross(shank).normalized();
    const double above = kDegrees * std::atan2(sole.cross(foot).dot(left), sole.dot(foot));
    if (is_plausible(above)) against_heel.push_back(above);

    const double slope = slope_of(foot);
    if (!is_plausible(slope) || std::abs(slope_of(sole)) > kLevelSole) continue;
    if (!motion.contacts.empty()) {
      if (motion.contacts[t][side] && motion.contacts[t][2 + side]) slopes.push_back(slope);
    } else if (ankle.y() < kHighestAnkle && -shank.y() > kUprightShank * shank.norm() &&
               is_still(motion, t, side)) {
      stands.push_back({slope, (ankle.y() + toe.y()) / 2, foot.norm()});
      heights.push_back(stands.back().height);
    }
  }
  // Raising either end of a foot raises its middle.
  const double lowest = quantile(heights, 0.1);
  for (const Stand& stand : stands) {
    if (stand.height < lowest + kAboveLowest * stand.length) slopes.push_back(stand.slope);
  }
  return !slopes.empty() ? median(slopes) : !against_heel.empty() ? median(against_heel) : NAN;
}

}  // namespace

FootSlopes find_foot_slopes(const MotionView& motion) {
  const double left = slope_of_foot(motion, 0), right = slope_of_foot(motion, 1);
  return {std::isnan(left) ? right : left, std::isnan(right) ? left : right};
}

}  // namespace limbwise::body
