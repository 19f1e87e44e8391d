#include "limbwise/body/inverse_kinematics.hpp"

#include "body/src/one_lane.hpp"

namespace limbwise::body {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using lanes::as;
using Joints = lanes::Joints<double>;
using Links = lanes::Links<double>;
using Vector = lanes::Vector<double>;

Frames segment_frames(const Pose& pose) {
  Twists unknown;
  unknown.fill(Vector3d::Constant(NAN));
  return segment_frames(pose, unknown);
}

Frames segment_frames(const Pose& pose, const Twists& measured) {
  const auto joints = as<Joints>(pose);
  const auto twists = as<lanes::Segments<Vector>>(measured);
  lanes::Segments<lanes::Frame<double>> frames;
  frames.pelvis = pelvis_frame(joints, twists.pelvis);
  frames.trunk = trunk_frame(joints, twists.trunk);
  frames.neck = carried_frame(frames.trunk, direction(joints.head - joints.neck), twists.neck);
  frames.head = carried_frame(frames.trunk, direction(joints.head_top - joints.head), twists.head);
  for (int side = 0; side < 2; ++side) {
    const lanes::Bones bones(joints, side);
    frames.girdle[side] = girdle_frame(joints, frames.trunk, side, twists.girdle[side]);
    frames.upper_arm[side] = upper_arm_frame(bones, frames.trunk, side, twists.upper_arm[side]);
    frames.forearm[side] =
        carried_frame(frames.upper_arm[side], -bones.forearm, twists.forearm[side]);
    frames.thigh[side] = thigh_frame(bones, frames.pelvis, twists.thigh[side]);
    frames.shank[side] = shank_frame(bones, frames.thigh[side], twists.shank[side]);
    frames.foot[side] = foot_frame(bones, frames.shank[side], twists.foot[side]);
  }
  return as<Frames>(frames);
}

Vector3d parallel_transport(const Vector3d& side, const Vector3d& from, const Vector3d& to) {
  return as<Vector3d>(
      lanes::parallel_transport(as<Vector>(side), as<Vector>(from), as<Vector>(to)));
}

Matrix3d hips_frame(const LinkVectors& links) {
  return as<Matrix3d>(lanes::hips_frame(as<Links>(links)));
}

Matrix3d chest_frame(const LinkVectors& links) {
  return as<Matrix3d>(lanes::chest_frame(as<Links>(links)));
}

Matrix3d heading_frame(const LinkVectors& links) {
  return as<Matrix3d>(lanes::heading_frame(as<Links>(links)));
}

Matrix3d torso_frame(const Pose& pose) {
  return as<Matrix3d>(lanes::torso_frame(as<Joints>(pose)));
}

}  // namespace limbwise::body
