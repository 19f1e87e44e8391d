// Joint centres from markers on the skin beside them.
// Hips follow the regression of Harrington et al. (2007); the others move inwards by a share of the
// shank or of the shoulders' width.
#pragma once

#include <span>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::formats {

/// As columns: the markers at the left and right front of the pelvis, and at its back.
using PelvisMarkers = Eigen::Matrix<double, 3, 3, Eigen::DontAlign>;
/// A flag for each joint.
using JointMask = std::array<bool, body::kJoints>;

/// Moves the hips, shoulders, elbows, knees and ankles that are in `beside` from the skin inwards.
/// All is in metres and right-handed.
void move_to_centres(std::span<body::Pose> poses, std::span<const PelvisMarkers> pelvis,
                     const JointMask& beside);

}  // namespace limbwise::formats
