// Angles of the pelvis and about a limb's own axis, as a gait laboratory gives them.
//
// The hip's are those of the joint coordinate system of Wu et al. (2002). docs/reference/angles.md
// defines each. An angle is NaN wherever the motion does not show it.
#pragma once

#include "limbwise/body/angles.hpp"
#include "limbwise/body/motion_frames.hpp"

namespace limbwise::body {

/// Places in `SegmentAngles`. Each right one follows its left.
enum SegmentAngle : int {
  kPelvisTilt,
  kPelvisObliquity,
  kPelvisRotation,
  kLeftHipFlexionPelvis,
  kLeftHipRotation = kLeftHipFlexionPelvis + 2,
  kLeftKneeValgus = kLeftHipRotation + 2,
  kLeftShoulderRotation = kLeftKneeValgus + 2,
};
inline constexpr std::array<std::string_view, kLeftShoulderRotation + 2> kSegmentAngleNames = {
    "pelvis_tilt",
    "pelvis_obliquity",
    "pelvis_rotation",
    "left_hip_flexion_pelvis",
    "right_hip_flexion_pelvis",
    "left_hip_rotation",
    "right_hip_rotation",
    "left_knee_valgus",
    "right_knee_valgus",
    "left_shoulder_rotation",
    "right_shoulder_rotation"};
using SegmentAngles = std::array<double, kSegmentAngleNames.size()>;

/// The joints that an angle rests on.
std::vector<int> joints_of_segment_angle(int angle);

struct MotionAngles {
  ClinicalAngles clinical;
  SegmentAngles segment;
};

/// Every angle of every frame. Without a trunk, hip abduction is against a measured pelvis.
std::vector<MotionAngles> motion_angles(const MotionView& motion, const FootSlopes& foot_slopes);

}  // namespace limbwise::body
