// Each segment's rotation from the joint centres, in closed form.
//
// A bone points at its end. Centres leave its twist open, so that follows the hinge below it where
// the hinge is bent, a straight leg follows its foot, and otherwise it is the least turn from the
// parent. A bend the wrong way is hyperextension, and no half turn of the limb.
#pragma once

#include "limbwise/body/model.hpp"

namespace limbwise::body {

/// A frame is NaN where a joint at either end of its bone is missing, or both are in one place.
/// The pelvis needs only its hips, and the trunk any two of hips, waist, shoulders and neck.
Frames segment_frames(const Pose& pose);

/// For each segment, a measured vector that fixes its twist, or NaN. It points along the segment's
/// X, or along Y for the pelvis and the girdles, which twist about X.
using Twists = std::array<Eigen::Vector3d, kSegmentCount>;

/// Bones still point at their ends, but for a measured pelvis, whose Y may miss the waist.
Frames segment_frames(const Pose& pose, const Twists& measured);

/// The axis of a segment's frame that `Twists` gives.
constexpr int twist_reference(int segment) {
  return segment == Segment::kPelvis || kSegments[segment].bone[0] != 0;
}

/// `side`, square to `from`, after the least turn that takes `from` to `to`.
Eigen::Vector3d parallel_transport(const Eigen::Vector3d& side, const Eigen::Vector3d& from,
                                   const Eigen::Vector3d& to);

// The torso as one piece, from the hips to the shoulders. A goniometer is laid along it, and every
// source of motion has those four joints.

/// X along the hips, and Y as near to the shoulders as that allows.
Eigen::Matrix3d hips_frame(const LinkVectors& links);

/// Y towards the shoulders, and X as near to their line as that allows: a shrug does not tilt it.
Eigen::Matrix3d chest_frame(const LinkVectors& links);

/// Y vertical, and Z the way that the person faces, whether they stand, bend or lie on one side.
Eigen::Matrix3d heading_frame(const LinkVectors& links);

/// X between the lines of the hips and shoulders. One line will do, and Y is then vertical.
Eigen::Matrix3d torso_frame(const Pose& pose);

}  // namespace limbwise::body
