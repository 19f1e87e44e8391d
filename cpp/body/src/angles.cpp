#include "limbwise/body/angles.hpp"

#include <Eigen/Geometry>
#include <cmath>

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

// The line from ankle to toe points this far down when the sole is square to the shank.
constexpr double kFootSlope = 20;

/// NaN for a vector of no length, unlike Eigen's `normalized`.
Vector3d unit(const Vector3d& vector) { return vector / vector.norm(); }

double angle_between(const Vector3d& a, const Vector3d& b) {
  const Vector3d u = unit(a), v = unit(b);
  return kDegrees * std::atan2(u.cross(v).norm(), u.dot(v));
}

double corner(const Pose& pose, int a, int vertex, int b) {
  return angle_between(pose.col(a) - pose.col(vertex), pose.col(b) - pose.col(vertex));
}

/// Rows: forward, left and down. Down is square to `across`, or else along the trunk.
Eigen::Matrix3d girdle_axes(const Vector3d& across, const Vector3d& trunk, bool square) {
  Eigen::Matrix3d axes;
  const Vector3d forward = unit(across.cross(trunk));
  axes.row(0) = forward;
  axes.row(2) = square ? unit(across).cross(forward) : Vector3d(-unit(trunk));
  axes.row(1) = axes.row(0).cross(axes.row(2));
  return axes;
}

/// Nearly straight, only the bend about the hip line counts, which gives hyperextension its sign.
/// Well bent, the whole bend counts, however the hip is rotated.
double knee_flexion(const Vector3d& thigh, const Vector3d& shank, const Vector3d& hip_line) {
  const Vector3d upper = unit(thigh), lower = unit(shank), bend = upper.cross(lower);
  const Vector3d left = unit(hip_line), axis = left - left.dot(upper) * upper;
  const double whole = bend.norm(), cosine = upper.dot(lower);
  const double signed_share = (1 - smoothstep(-cosine, -0.966, -0.819)) *  // 15 to 35 degrees
                              smoothstep(axis.norm(), 0.2, 0.5);
  const double sine =
      signed_share > 0 ? std::lerp(whole, bend.dot(unit(axis)), signed_share) : whole;
  return kDegrees * std::atan2(sine, cosine);
}

}  // namespace

LimbAngles limb_angles(const Pose& pose) {
  LimbAngles angles;
  for (int side = 0; side < 2; ++side) {
    angles[0 + side] = corner(pose, kLeftHip + side, kLeftShoulder + side, kLeftElbow + side);
    angles[2 + side] = corner(pose, kLeftShoulder + side, kLeftElbow + side, kLeftWrist + side);
    angles[4 + side] = corner(pose, kLeftShoulder + side, kLeftHip + side, kLeftKnee + side);
    angles[6 + side] = corner(pose, kLeftHip + side, kLeftKnee + side, kLeftAnkle + side);
  }
  return angles;
}

Vector3d level_left(const LinkVectors& links) {
  const Vector3d left = unit(2 * unit(links.col(kHipLine)) + unit(links.col(kShoulderLine)));
  const Vector3d forward = left.cross(unit(links.col(kTrunk)));
  // On one side, the hips point up and it is the chest that shows the heading.
  const Vector3d level =
      Vector3d(left.x(), 0, left.z()) + std::pow(left.y(), 4) * Vector3d::UnitY().cross(forward);
  return unit(level);
}

std::vector<int> joints_of_angle(int angle) {
  const int side = angle % 2;
  std::vector<int> torso = {kLeftShoulder, kRightShoulder, kLeftHip, kRightHip};
  if (angle / 2 == 2) return {kLeftHip + side, kLeftKnee + side, kLeftAnkle + side};
  if (angle / 2 == 3) return {kLeftKnee + side, kLeftAnkle + side, kLeftToe + side};
  if (angle / 2 == 6) return {kLeftShoulder + side, kLeftElbow + side, kLeftWrist + side};
  if (angle / 2 < 6) torso.push_back((angle / 2 < 2 ? kLeftKnee : kLeftElbow) + side);
  return torso;
}

ClinicalAngles Goniometer::measure(const LinkVectors& links) {
  const Eigen::Matrix3d pelvis = girdle_axes(links.col(kHipLine), links.col(kTrunk), true);
  // A shrug tilts the line of the shoulders, but not the chest.
  const Eigen::Matrix3d chest = girdle_axes(links.col(kShoulderLine), links.col(kTrunk), false);
  ClinicalAngles angles;
  for (int side = 0; side < 2; ++side) {
    const Eigen::DiagonalMatrix<double, 3> outward(1, side == 0 ? 1 : -1, 1);
    const Vector3d thigh = links.col(kLeftThigh + side), shank = links.col(kLeftShank + side);
    const Vector3d arm = links.col(kLeftUpperArm + side);
    const Eigen::Vector2d hip = hips_[side].update(outward * (pelvis * unit(thigh)));
    const Eigen::Vector2d shoulder = shoulders_[side].update(outward * (chest * unit(arm)));
    angles[0 + side] = hip[0];
    angles[2 + side] = hip[1];
    angles[4 + side] = knee_flexion(thigh, shank, links.col(kHipLine));
    angles[6 + side] = angle_between(shank, links.col(kLeftFoot + side)) - (90 - kFootSlope);
    angles[8 + side] = shoulder[0];
    angles[10 + side] = shoulder[1];
    angles[12 + side] = angle_between(arm, links.col(kLeftForearm + side));
  }
  const Vector3d left = level_left(links), trunk = unit(links.col(kTrunk));
  const Eigen::Vector2d lean =
      trunk_.update({trunk.dot(left.cross(Vector3d::UnitY())), -trunk.dot(left), trunk.y()});
  angles[14] = lean[0];
  angles[15] = lean[1];
  return angles;
}

}  // namespace limbwise::body
