// A rig's rotations in the axes of our segments.
//
// Rigs agree on no rest pose and no axes, so the movement itself relates the two:
//   segment's rotation = node's rotation · constant
// For a thigh or upper arm, the constant is found in the frames in which the hinge below is bent.
// A pelvis, foot or head takes the node's own axes, if they lie near those that the joints give.
#pragma once

#include "limbwise/body/motion_frames.hpp"
#include "limbwise/formats/rig.hpp"

namespace limbwise::formats {

inline constexpr std::array<int, 8> kRigSegments = {
    body::Segment::kPelvis,    body::Segment::kLeftUpperArm, body::Segment::kRightUpperArm,
    body::Segment::kLeftThigh, body::Segment::kRightThigh,   body::Segment::kLeftFoot,
    body::Segment::kRightFoot, body::Segment::kHead};

/// For each of `kRigSegments`, the node that carries it, or -1. `joints` has each joint's node.
std::array<int, kRigSegments.size()> segment_nodes(std::span<const Node> rig,
                                                   const std::array<int, body::kJoints>& joints);

/// For each of those nodes and each frame, its axes as rows, in the file's own world.
using NodeAxes = std::array<std::span<body::Rotation>, kRigSegments.size()>;

/// Turns them into their segments' rotations in place, and says for which segments it could.
/// `to_world` took the file's points to `poses`, and may scale and mirror.
std::array<bool, kRigSegments.size()> to_segment_rotations(std::span<const body::Pose> poses,
                                                           const NodeAxes& axes,
                                                           const Eigen::Matrix3d& to_world);

}  // namespace limbwise::formats
