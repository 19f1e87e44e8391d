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
  const double overstretch = sign < 0 ? 0.65 * std::min(0.0, front.dot(usual)) : 0;  // Of a knee.
  const double chord = (lower - upper).norm() * (1 + overstretch);
  const double share = smoothstep(chord, kBarelyBent, kWellBent);
  return share * front + (1 - share) * usual;
}

/// Turns a segment about its twist's axis to where it was measured, if it was.
void twist_as_measured(int segment, const Twists* measured, Frames& frames) {
  Matrix3d& frame = frames[segment];
  if (!measured || !is_known((*measured)[segment])) return;
  const int given = twist_reference(segment), kept = given ? 0 : kSegments[segment].bone[1] ? 1 : 2;
  const Vector3d reference = direction(across((*measured)[segment], frame.col(kept)));
  if (!is_known(reference)) return;
  frame.col(given) = reference;
  const int third = 3 - given - kept;
  frame.col(third) = frame.col((third + 1) % 3).cross(frame.col((third + 2) % 3));
}

void add_torso(const Pose& pose, const Twists* measured, Frames& frames) {
  const Vector3d pelvis = kPelvis.in(pose), neck = either(pose.col(kNeck), kChest.in(pose));
  const Vector3d hips = direction(kLinks[kHipLine].in(pose));
  const Vector3d spine = direction(neck - pelvis);
  const Vector3d up =
      either(direction(across(pose.col(kWaist) - pelvis, hips), kShortestBack),
             either(direction(across(spine, hips)), direction(across(Vector3d::UnitY(), hips))));
  frames[Segment::kPelvis] =
      upright_frame(is_known(hips) ? either(up, hips.unitOrthogonal()) : up, hips.cross(up));
  twist_as_measured(Segment::kPelvis, measured, frames);

  const Vector3d thorax = either(direction(neck - pose.col(kWaist)), spine);
  const Vector3d left = either(direction(kLinks[kShoulderLine].in(pose)), hips);
  const Matrix3d& trunk = frames[Segment::kTrunk] = upright_frame(thorax, left.cross(thorax));
  twist_as_measured(Segment::kTrunk, measured, frames);
  for (const int segment : {Segment::kNeck, Segment::kHead}) {
    const Vector3d bone =
        direction(pose.col(kSegments[segment].end) - kSegments[segment].start.in(pose));
    frames[segment] = upright_frame(bone, carried_forward(trunk, bone));
    twist_as_measured(segment, measured, frames);
  }
  for (int side = 0; side < 2; ++side) {
    const Vector3d x = (side ? -1 : 1) * direction(pose.col(kLeftShoulder + side) - neck);
    const Vector3d y = parallel_transport(trunk.col(1), trunk.col(0), x);
    frames[Segment::kLeftGirdle + side] << x, y, x.cross(y);
    twist_as_measured(Segment::kLeftGirdle + side, measured, frames);
  }
}

void add_arm(const Pose& pose, int side, const Twists* measured, Frames& frames) {
  const Vector3d upper = direction(kLinks[kLeftUpperArm + side].in(pose));
  const Vector3d lower = direction(kLinks[kLeftForearm + side].in(pose));
  // From a T, since an arm that is carried up from hanging has no one front overhead.
  const Matrix3d& trunk = frames[Segment::kTrunk];
  const Vector3d usual = parallel_transport(trunk.col(2), (side ? -1 : 1) * trunk.col(0), upper);
  const Matrix3d& arm = frames[Segment::kLeftUpperArm + side] =
      upright_frame(-upper, front_by_hinge(upper, lower, 1, usual));
  twist_as_measured(Segment::kLeftUpperArm + side, measured, frames);
  frames[Segment::kLeftForearm + side] = upright_frame(-lower, carried_forward(arm, -lower));
  twist_as_measured(Segment::kLeftForearm + side, measured, frames);
}

void add_leg(const Pose& pose, int side, const Twists* measured, Frames& frames) {
  const Vector3d upper = direction(kLinks[kLeftThigh + side].in(pose));
  const Vector3d lower = direction(kLinks[kLeftShank + side].in(pose));
  const Vector3d foot = direction(kLinks[kLeftFoot + side].in(pose));
  const Vector3d by_pelvis = carried_forward(frames[Segment::kPelvis], -upper);
  const Vector3d by_foot = parallel_transport(across(foot, lower), lower, upper);
  const Vector3d usual = direction(either(0.3 * by_pelvis + by_foot, either(by_pelvis, by_foot)));
  const Matrix3d& thigh = frames[Segment::kLeftThigh + side] =
      upright_frame(-upper, front_by_hinge(upper, lower, -1, usual));
  twist_as_measured(Segment::kLeftThigh + side, measured, frames);
  const Matrix3d& shank = frames[Segment::kLeftShank + side] =
      upright_frame(-lower, either(carried_forward(thigh, -lower), foot));
  twist_as_measured(Segment::kLeftShank + side, measured, frames);
  const Vector3d left = parallel_transport(shank.col(0), shank.col(2), foot);
  frames[Segment::kLeftFoot + side] << left, foot.cross(left), foot;
  twist_as_measured(Segment::kLeftFoot + side, measured, frames);
}

Frames frames_of(const Pose& pose, const Twists* measured) {
  Frames frames;
  add_torso(pose, measured, frames);
  for (int side = 0; side < 2; ++side) {
    add_arm(pose, side, measured, frames);
    add_leg(pose, side, measured, frames);
  }
  return frames;
}

/// NaN for a vector of no length, unlike Eigen's `normalized`.
Vector3d unit(const Vector3d& vector) { return vector / vector.norm(); }

Matrix3d columns(const Vector3d& left, const Vector3d& up, const Vector3d& forward) {
  return (Matrix3d() << left, up, forward).finished();
}

}  // namespace

Frames segment_frames(const Pose& pose) { return frames_of(pose, nullptr); }

Frames segment_frames(const Pose& pose, const Twists& measured) {
  return frames_of(pose, &measured);
}

Vector3d parallel_transport(const Vector3d& side, const Vector3d& from, const Vector3d& to) {
  const double nearness = 1 + from.dot(to);
  return nearness > 1e-9 ? Vector3d(side - side.dot(to) / nearness * (from + to)) : side;
}

Matrix3d hips_frame(const LinkVectors& links) {
  const Vector3d forward = unit(links.col(kHipLine).cross(links.col(kTrunk)));
  const Vector3d up = forward.cross(unit(links.col(kHipLine)));
  return columns(up.cross(forward), up, forward);
}

Matrix3d chest_frame(const LinkVectors& links) {
  const Vector3d forward = unit(links.col(kShoulderLine).cross(links.col(kTrunk)));
  const Vector3d up = unit(links.col(kTrunk));
  return columns(up.cross(forward), up, forward);
}

Matrix3d heading_frame(const LinkVectors& links) {
  const Vector3d left = unit(2 * unit(links.col(kHipLine)) + unit(links.col(kShoulderLine)));
  const Vector3d forward = left.cross(unit(links.col(kTrunk)));
  // On one side, the hips point up and it is the chest that shows the heading.
  const Vector3d level = unit(Vector3d(left.x(), 0, left.z()) +
                              std::pow(left.y(), 4) * Vector3d::UnitY().cross(forward));
  return columns(level, Vector3d::UnitY(), level.cross(Vector3d::UnitY()));
}

Matrix3d torso_frame(const Pose& pose) {
  const Vector3d pelvis = either(kPelvis.in(pose), either(pose.col(kLeftHip), pose.col(kRightHip)));
  const Vector3d up = either(direction(kChest.in(pose) - pelvis), Vector3d::UnitY());
  const Vector3d hips = kLinks[kHipLine].in(pose), shoulders = kLinks[kShoulderLine].in(pose);
  const Vector3d forward = direction(either(hips + shoulders, either(hips, shoulders)).cross(up));
  return columns(up.cross(forward), up, forward);
}

}  // namespace limbwise::body
