// A whole motion's segment frames, from its joint centres, landmarks and rotations together.
//
// Centres aim each bone. Its twist comes from a measured rotation, else from landmarks, else from
// the centres as `segment_frames` says. Landmarks give the pelvis the frame of Wu et al. (2002), in
// the plane of the iliac spines, which dips about 10 degrees forwards in someone who stands.
#pragma once

#include <vector>

#include "limbwise/body/inverse_kinematics.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::body {

/// Left comes before right. A lateral one lies on its joint's axis, on the outer side.
enum Landmark : int {
  kLeftAsis,
  kRightAsis,
  kLeftHeel,
  kRightHeel,
  kLeftLateralKnee,
  kRightLateralKnee,
  kLeftLateralAnkle,
  kRightLateralAnkle,
  kSacrum,
};
inline constexpr std::array<std::string_view, kSacrum + 1> kLandmarkNames = {
    "left_asis",          "right_asis",          "left_heel",
    "right_heel",         "left_lateral_knee",   "right_lateral_knee",
    "left_lateral_ankle", "right_lateral_ankle", "sacrum"};

/// A segment's axes as columns. In memory it is a C array.
using Rotation = Eigen::Matrix<double, 3, 3, Eigen::RowMajor | Eigen::DontAlign>;
/// Whether the left heel, right heel, left toe and right toe are planted.
using FootContacts = std::array<bool, 4>;

/// Each span has a row for each pose, or is empty where nothing was measured.
struct MotionView {
  Times times;
  std::span<const Pose> poses;
  std::array<std::span<const Eigen::Vector3d>, kLandmarkNames.size()> landmarks = {};
  std::array<std::span<const Rotation>, kSegmentCount> rotations = {};
  std::span<const FootContacts> contacts = {};

  /// NaN where it was not measured.
  Eigen::Vector3d landmark(int which, std::size_t frame) const {
    return landmarks[which].empty() ? Eigen::Vector3d::Constant(NAN) : landmarks[which][frame];
  }
};

Twists measured_twists(const MotionView& motion, std::size_t frame);

/// On all threads.
std::vector<Frames> motion_frames(const MotionView& motion);

}  // namespace limbwise::body
