#include "limbwise/body/inverse_kinematics.hpp"

#include <Eigen/Geometry>
#include <cmath>

#include "limbwise/body/swing.hpp"

namespace limbwise::body {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kShortest = 1e-6;
// Some rigs have their waist so near the pelvis that it shows no direction.
constexpr double kShortestBack = 0.04;
// Chords of the bends, 10 and 30 degrees, between which a hinge comes to fix the twist above it.
constexpr double kBarelyBent = 0.174, kWellBent = 0.518;

/// NaN where `vector` is unknown or too short to have a direction.
Vector3d direction(const Vector3d& vector, double shortest = kShortest) {
  const double length = vector.norm();
  return vector * (length > shortest ? 1 / length : NAN);
}

bool is_known(const Vector3d& vector) { return !std::isnan(vector.x()); }

Vector3d either(const Vector3d& first, const Vector3d& second) {
  return is_known(first) ? first : second;
}

Vector3d across(const Vector3d& vector, const Vector3d& axis) {
  return vector - vector.dot(axis) * axis;
}

/// `side`, square to `from`, after the least turn that takes `from` to `to`.
Vector3d parallel_transport(const Vector3d& side, const Vector3d& from, const Vector3d& to) {
  const double nearness = 1 + from.dot(to);
  return nearness > 1e-9 ? Vector3d(side - side.dot(to) / nearness * (from + to)) : side;
}

/// `up` is a unit vector. Z is as near to `forward` as that allows.
Matrix3d upright_frame(const Vector3d& up, const Vector3d& forward) {
  Vector3d left = direction(up.cross(forward));
  if (!is_known(left) && is_known(up)) left = up.unitOrthogonal();
  Matrix3d frame;
  frame << left, up, left.cross(up);
  return frame;
}

/// The parent's forward, carried along as a bone swings from its Y to `up`.
Vector3d carried_forward(const Matrix3d& parent, const Vector3d& up) {
  return parallel_transport(parent.col(2), parent.col(1), up);
}

/// The front of the upper bone at a hinge of these unit vectors. `sign` is 1 if it bends that way.
Vector3d front_by_hinge(const Vector3d& upper, const Vector3d& lower, double sign,
                        const Vector3d& usual) {
  const Vector3d front = sign * direction(across(lower, upper));
  if (!is_known(front) || !is_known(usual)) return either(front, usual);
  const double chord = (lower - upper).norm() * (1 + 0.65 * std::min(0.0, front.dot(usual)));
  const double share = smoothstep(chord, kBarelyBent, kWellBent);
  return share * front + (1 - share) * usual;
}

void add_torso(const Pose& pose, Frames& frames) {
  const Vector3d pelvis = kPelvis.in(pose), neck = either(pose.col(kNeck), kChest.in(pose));
  const Vector3d hips = direction(kLinks[kHipLine].in(pose));
  const Vector3d spine = direction(neck - pelvis);
  const Vector3d up =
      either(direction(across(pose.col(kWaist) - pelvis, hips), kShortestBack),
             either(direction(across(spine, hips)), direction(across(Vector3d::UnitY(), hips))));
  frames[Segment::kPelvis] = upright_frame(is_known(hips) ? either(up, hips.unitOrthogonal()) : up,
                                           hips.cross(up));

  const Vector3d thorax = either(direction(neck - pose.col(kWaist)), spine);
  const Vector3d left = either(direction(kLinks[kShoulderLine].in(pose)), hips);
  const Matrix3d& trunk = frames[Segment::kTrunk] = upright_frame(thorax, left.cross(thorax));
  for (const int segment : {Segment::kNeck, Segment::kHead}) {
    const Vector3d bone = direction(pose.col(kSegments[segment].end) - kSegments[segment].start.in(pose));
    frames[segment] = upright_frame(bone, carried_forward(trunk, bone));
  }
  for (int side = 0; side < 2; ++side) {
    const Vector3d x = (side ? -1 : 1) * direction(pose.col(kLeftShoulder + side) - neck);
    const Vector3d y = parallel_transport(trunk.col(1), trunk.col(0), x);
    frames[Segment::kLeftGirdle + side] << x, y, x.cross(y);
  }
}

void add_arm(const Pose& pose, int side, Frames& frames) {
  const Vector3d upper = direction(kLinks[kLeftUpperArm + side].in(pose));
  const Vector3d lower = direction(kLinks[kLeftForearm + side].in(pose));
  // From a T, since an arm that is carried up from hanging has no one front overhead.
  const Matrix3d& trunk = frames[Segment::kTrunk];
  const Vector3d usual = parallel_transport(trunk.col(2), (side ? -1 : 1) * trunk.col(0), upper);
  const Matrix3d& arm = frames[Segment::kLeftUpperArm + side] =
      upright_frame(-upper, front_by_hinge(upper, lower, 1, usual));
  frames[Segment::kLeftForearm + side] = upright_frame(-lower, carried_forward(arm, -lower));
}

void add_leg(const Pose& pose, int side, Frames& frames) {
  const Vector3d upper = direction(kLinks[kLeftThigh + side].in(pose));
  const Vector3d lower = direction(kLinks[kLeftShank + side].in(pose));
  const Vector3d foot = direction(kLinks[kLeftFoot + side].in(pose));
  const Vector3d by_pelvis = carried_forward(frames[Segment::kPelvis], -upper);
  const Vector3d by_foot = parallel_transport(across(foot, lower), lower, upper);
  const Vector3d usual = direction(either(0.3 * by_pelvis + by_foot, either(by_pelvis, by_foot)));
  const Matrix3d& thigh = frames[Segment::kLeftThigh + side] =
      upright_frame(-upper, front_by_hinge(upper, lower, -1, usual));
  const Matrix3d& shank = frames[Segment::kLeftShank + side] =
      upright_frame(-lower, either(carried_forward(thigh, -lower), foot));
  const Vector3d left = parallel_transport(shank.col(0), shank.col(2), foot);
  frames[Segment::kLeftFoot + side] << left, foot.cross(left), foot;
}

}  // namespace

Frames segment_frames(const Pose& pose) {
  Frames frames;
  add_torso(pose, frames);
  for (int side = 0; side < 2; ++side) {
    add_arm(pose, side, frames);
    add_leg(pose, side, frames);
  }
  return frames;
}

}  // namespace limbwise::body
