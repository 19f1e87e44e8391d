#include "limbwise/body/segment_angles.hpp"

#include <bit>
#include <memory>

#include "body/src/angles_kernel.hpp"
#include "body/src/progression.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr std::size_t kSegmentFramesInTask = 1024;
constexpr int kLeftHipAbduction = 2;
static_assert(kClinicalNames[kLeftHipAbduction] == "left_hip_abduction");

// Degrees. A thrower's arm may turn past 180, but no limb twists further than this.
constexpr double kFurthestTwist = 225;
constexpr double kLongestLapse = 0.25;  // Seconds of a gap across which a twist is followed.

bool may_measure_twists(const MotionView& motion) {
  const auto is_empty = [](const auto& rows) { return rows.empty(); };
  return !std::ranges::all_of(motion.landmarks, is_empty) ||
         !std::ranges::all_of(motion.rotations, is_empty);
}

void read_frames(const MotionView& motion, std::span<const Vector3d> ahead, Run frames,
                 PoseReading<double>* readings) {
  std::vector<Twists> twists;
  if (may_measure_twists(motion)) {
    twists.reserve(frames.size());
    for (auto t = frames.first; t < frames.end; ++t) twists.push_back(measured_twists(motion, t));
  }
  const double* measured = twists.empty() ? nullptr : twists[0][0].data();
  LIMBWISE_DISPATCH(read_poses)(motion.poses[frames.first].data(), measured,
                                ahead[frames.first].data(), frames.size(), readings);
}

MotionAngles angles_of(const PoseReading<double>& reading, Goniometer& goniometer) {
  MotionAngles angles{goniometer.measure(reading.clinical),
                      std::bit_cast<SegmentAngles>(reading.segment)};
  for (int side = 0; side < 2; ++side) {
    double& abduction = angles.clinical[kLeftHipAbduction + side];
    if (std::isnan(abduction)) abduction = reading.hip_abduction[side];
  }
  return angles;
}

/// Follows a twist past 180 degrees. Where that leads too far, it breaks off and starts afresh.
void unwrap_twist(Times times, int twist, std::vector<MotionAngles>& angles) {
  double last = NAN;
  for (std::size_t t = 0, known = 0; t < angles.size(); ++t) {
    double& angle = angles[t].segment[twist];
    if (std::isnan(angle)) continue;
    const bool follows = t == known + 1 || times[t] - times[known] < kLongestLapse;
    if (follows && std::abs(angle - last) > 180) angle += std::copysign(360, last - angle);
    if (std::abs(angle) > kFurthestTwist) angle = NAN;
    last = angle;
    known = t;
  }
}

}  // namespace

std::vector<int> joints_of_segment_angle(int angle) {
  if (angle < kLeftHipFlexionPelvis) return {kLeftHip, kRightHip};
  const int side = (angle - kLeftHipFlexionPelvis) % 2;
  if (angle < kLeftHipRotation) return {kLeftHip, kRightHip, kLeftKnee + side};
  if (angle < kLeftShoulderRotation) {
    return {kLeftHip, kRightHip, kLeftKnee + side, kLeftAnkle + side};
  }
  return {kLeftShoulder + side, kLeftElbow + side, kLeftWrist + side};
}

std::vector<MotionAngles> motion_angles(const MotionView& motion, const FootSlopes& foot_slopes) {
  const std::size_t count = motion.poses.size();
  const std::vector<Vector3d> ahead = progression(motion.times, motion.poses);
  // Threads read a batch that their caches hold, and the goniometer then follows it in order.
  const std::size_t batch = std::min(count, kSegmentFramesInTask * runtime::threads());
  const std::unique_ptr<PoseReading<double>[]> readings(new PoseReading<double>[batch]);
  std::vector<MotionAngles> angles;
  angles.reserve(count);
  Goniometer goniometer(foot_slopes);
  for (std::size_t at = 0; at < count; at += batch) {
    const std::size_t size = std::min(batch, count - at);
    runtime::parallel_ranges(size, kSegmentFramesInTask, [&](std::size_t first, std::size_t end) {
      read_frames(motion, ahead, {at + first, at + end}, &readings[first]);
    });
    for (std::size_t i = 0; i < size; ++i) angles.push_back(angles_of(readings[i], goniometer));
  }
  for (const int left : {kLeftHipRotation, kLeftShoulderRotation}) {
    for (int side = 0; side < 2; ++side) unwrap_twist(motion.times, left + side, angles);
  }
  return angles;
}

}  // namespace limbwise::body
