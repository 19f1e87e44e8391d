#include "limbwise/body/segment_angles.hpp"

#include <Eigen/Geometry>

#include "body/src/progression.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::body {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr std::size_t kFramesInTask = 1024;
constexpr int kLeftHipAbduction = 2;
static_assert(kClinicalNames[kLeftHipAbduction] == "left_hip_abduction");

// The sine of 30 degrees. A hinge that is nearer to straight, or to folded, shows no plane.
constexpr double kLeastBend = 0.5;
// The cosine of 75 degrees. A line that is projected any shorter has no sure direction.
constexpr double kShortestProjection = 0.26;
// The cosine of 135 degrees of elevation. Overhead, an arm's rotation has no one zero.
constexpr double kOverhead = -0.7;
// Degrees. A thrower's arm may turn past 180, but no limb twists further than this.
constexpr double kFurthestTwist = 225;
constexpr double kLongestLapse = 0.25;  // Seconds of a gap across which a twist is followed.

double degrees(double sine, double cosine) { return kDegrees * std::atan2(sine, cosine); }

/// For the limb of this upper segment.
bool shows_twist(const Frames& frames, const Twists& measured, int segment) {
  return !measured[segment].hasNaN() ||
         frames[segment].col(1).cross(frames[segment + 2].col(1)).norm() > kLeastBend;
}

/// Rotation, then obliquity, then tilt, so that the first two rest on the hips alone.
void add_pelvis(const Matrix3d& pelvis, const Vector3d& ahead, bool measured, SegmentAngles& out) {
  const Vector3d left = pelvis.col(0), facing = left.cross(Vector3d::UnitY());
  out[kPelvisObliquity] = degrees(left.y(), facing.norm());
  if (!(facing.norm() > kShortestProjection)) return;
  if (measured) out[kPelvisTilt] = degrees(-pelvis(1, 2), pelvis(1, 1));
  // Feet that point backwards are those of someone who kneels.
  if (ahead.dot(facing) > 0) {
    out[kPelvisRotation] = degrees(ahead.cross(facing).y(), ahead.dot(facing));
  }
}

/// The frontal-plane projection angle, in the vertical plane through both hips.
double knee_valgus(const Frames& frames, int side) {
  const Vector3d left = frames[Segment::kPelvis].col(0), level(left.x(), 0, left.z());
  const Vector3d inward = (side ? 1 : -1) * level.normalized();
  const Vector3d thigh = frames[Segment::kLeftThigh + side].col(1);
  const Vector3d shank = frames[Segment::kLeftShank + side].col(1);
  const auto is_long = [](double projected) { return projected > kShortestProjection; };
  if (!is_long(level.norm()) || !is_long(thigh.y()) || !is_long(shank.y())) return NAN;
  const double upper = thigh.dot(inward), lower = shank.dot(inward);
  return degrees(lower * thigh.y() - upper * shank.y(), upper * lower + thigh.y() * shank.y());
}

void add_leg(const Frames& frames, const Twists& measured, int side, MotionAngles& angles) {
  SegmentAngles& out = angles.segment;
  out[kLeftKneeValgus + side] = knee_valgus(frames, side);
  const int thigh = Segment::kLeftThigh + side;
  const Matrix3d hip = frames[Segment::kPelvis].transpose() * frames[thigh];
  const double inward = side ? 1 : -1, sagittal = hip.col(1).tail<2>().norm();
  const bool has_tilt = !measured[Segment::kPelvis].hasNaN();
  if (double& abduction = angles.clinical[kLeftHipAbduction + side];
      has_tilt && std::isnan(abduction)) {
    abduction = degrees(inward * hip(0, 1), sagittal);
  }
  if (!(sagittal > kShortestProjection)) return;
  if (has_tilt) out[kLeftHipFlexionPelvis + side] = degrees(-hip(2, 1), hip(1, 1));
  if (shows_twist(frames, measured, thigh)) {
    out[kLeftHipRotation + side] = degrees(inward * hip(0, 2), hip(0, 0));
  }
}

/// The sum of the first and last angles of Wu et al. (2005), which alone is defined for an arm that
/// hangs: the twist that is left after the least turn from hanging.
double shoulder_rotation(const Matrix3d& chest, const Matrix3d& arm, int side) {
  if (!(arm.col(1).dot(chest.col(1)) > kOverhead)) return NAN;
  const Vector3d ahead = parallel_transport(chest.col(2), chest.col(1), arm.col(1));
  return degrees((side ? 1 : -1) * ahead.dot(arm.col(0)), ahead.dot(arm.col(2)));
}

void add_segment_angles(const Pose& pose, const Twists& measured, const Vector3d& ahead,
                        MotionAngles& angles) {
  const Frames frames = segment_frames(pose, measured);
  Matrix3d chest = chest_frame(measured_links(pose));
  if (chest.hasNaN()) chest = torso_frame(pose);
  angles.segment.fill(NAN);
  // Without both hips, the frame of the pelvis is a guess.
  const bool has_hips = kLinks[kHipLine].in(pose).norm() > 1e-6;
  if (has_hips) {
    add_pelvis(frames[Segment::kPelvis], ahead, !measured[Segment::kPelvis].hasNaN(),
               angles.segment);
  }
  for (int side = 0; side < 2; ++side) {
    if (has_hips) add_leg(frames, measured, side, angles);
    if (const int arm = Segment::kLeftUpperArm + side; shows_twist(frames, measured, arm)) {
      angles.segment[kLeftShoulderRotation + side] = shoulder_rotation(chest, frames[arm], side);
    }
  }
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
  std::vector<MotionAngles> angles(motion.poses.size());
  Goniometer goniometer(foot_slopes);
  runtime::PeriodicCheckpoint checkpoints(4096);
  for (std::size_t t = 0; t < angles.size(); ++t) {
    checkpoints.step();
    angles[t].clinical = goniometer.measure(measured_links(motion.poses[t]));
  }
  const std::vector<Vector3d> ahead = progression(motion.times, motion.poses);
  runtime::parallel_ranges(angles.size(), kFramesInTask, [&](std::size_t first, std::size_t end) {
    for (std::size_t t = first; t < end; ++t) {
      add_segment_angles(motion.poses[t], measured_twists(motion, t), ahead[t], angles[t]);
    }
  });
  for (const int left : {kLeftHipRotation, kLeftShoulderRotation}) {
    for (int side = 0; side < 2; ++side) unwrap_twist(motion.times, left + side, angles);
  }
  return angles;
}

}  // namespace limbwise::body
