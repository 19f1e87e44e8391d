#include "limbwise/formats/opensim.hpp"

#include <cmath>

#include "limbwise/formats/cardan.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Matrix3d;
using Eigen::Vector3d;

/// The model's pelvis has its origin between the front of the hip bones.
const Vector3d kOriginFromHips(0.0563, 0.0785, 0);

Matrix3d in_opensim_axes(const Matrix3d& frame) {
  return (Matrix3d() << frame.col(2), frame.col(1), -frame.col(0)).finished();
}

/// The measured pelvis against the frame that lies along the trunk, or NaN.
Matrix3d tilt_against(const Matrix3d& hips, const Frames& frames, const Twists& measured) {
  if (measured[Segment::kPelvis].hasNaN()) return Matrix3d::Constant(NAN);
  return hips.transpose() * frames[Segment::kPelvis];
}

Matrix3d first_tilt(const MotionView& motion) {
  const bool may_have =
      !motion.landmarks[kSacrum].empty() || !motion.rotations[Segment::kPelvis].empty();
  for (std::size_t t = 0; may_have && t < motion.poses.size(); ++t) {
    const Pose& pose = motion.poses[t];
    const Twists measured = measured_twists(motion, t);
    const Matrix3d tilt =
        tilt_against(hips_frame(links_of(pose)), segment_frames(pose, measured), measured);
    if (!tilt.hasNaN()) return tilt;
  }
  return Matrix3d::Identity();
}

/// Past 90 degrees of adduction, a thigh is on the second set of Cardan angles. If it does not come
/// back the way it went, the curves must jump once. This moves that jump back to the gimbal lock,
/// so that the frames between have the anatomical set. `first` is the column of flexion.
void keep_anatomical(std::vector<Coordinates>& coordinates, int first) {
  constexpr double kFarFromLock = 45;
  Eigen::Array3d later = Eigen::Array3d::Constant(NAN);
  bool is_moving_jump = false;
  for (std::size_t t = coordinates.size(); t-- > 0;) {
    Eigen::Map<Eigen::Array3d> angles(coordinates[t].data() + first);
    if (std::isnan(angles[1])) continue;
    const bool is_past_lock = std::abs(std::remainder(angles[1], 360)) > 90;
    is_moving_jump = is_past_lock && (is_moving_jump || std::abs(later[1]) < kFarFromLock);
    if (is_moving_jump) {
      angles = Eigen::Array3d(angles[0] + 180, 180 - angles[1], angles[2] + 180);
      angles += 360 * ((later.isNaN().select(0, later) - angles) / 360).round();
    }
    later = angles;
  }
}

}  // namespace

std::vector<Coordinates> opensim_coordinates(const MotionView& motion) {
  check_times(motion.times);
  require(motion.poses.size() == motion.times.size(), "each time needs one pose");
  std::vector<Cardan> joints(6, Cardan({2, 0, 1}, true));
  std::vector<Coordinates> coordinates(motion.poses.size());
  Matrix3d last_tilt = first_tilt(motion);
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (std::size_t t = 0; t < coordinates.size(); ++t) {
    checkpoints.step();
    const Pose& pose = motion.poses[t];
    const LinkVectors links = links_of(pose);
    const Twists measured = measured_twists(motion, t);
    const Frames frames = segment_frames(pose, measured);
    const Matrix3d hips = hips_frame(links), tilt = tilt_against(hips, frames, measured);
    if (!tilt.hasNaN()) last_tilt = tilt;
    const Matrix3d pelvis =
        in_opensim_axes(measured[Segment::kPelvis].hasNaN() ? Matrix3d(hips * last_tilt)
                                                            : frames[Segment::kPelvis]);
    const Matrix3d torso = in_opensim_axes(chest_frame(links));

    Eigen::Map<Eigen::Matrix<double, 3, 7>> out(coordinates[t].data());
    out.col(0) = joints[0].update(pelvis);
    out.col(1) = kPelvis.in(pose) + pelvis * kOriginFromHips;
    out.col(2) = joints[1].update(pelvis.transpose() * torso);
    for (int limb = 0; limb < 4; ++limb) {
      const int side = limb % 2;
      const bool is_leg = limb < 2;
      const int segment = (is_leg ? Segment::kLeftThigh : Segment::kLeftUpperArm) + side;
      auto angles = out.col(3 + limb);
      angles = joints[2 + limb].update((is_leg ? pelvis : torso).transpose() *
                                       in_opensim_axes(frames[segment]));
      if (side == 0) angles.tail<2>() *= -1;
      if (measured[segment].hasNaN() && frames[segment + 2].hasNaN()) angles[2] = NAN;
    }
  }
  for (const int hip : {3, 4}) keep_anatomical(coordinates, 3 * hip);
  return coordinates;
}

}  // namespace limbwise::formats
