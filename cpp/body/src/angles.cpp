#include "limbwise/body/angles.hpp"

#include <Eigen/Geometry>
#include <cmath>

#include "limbwise/body/inverse_kinematics.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr double kTrunkAboveWaist = 2.0 / 3;

/// NaN for a vector of no length, unlike Eigen's `normalized`.
Vector3d unit(const Vector3d& vector) { return vector / vector.norm(); }

double angle_between(const Vector3d& a, const Vector3d& b) {
  const Vector3d u = unit(a), v = unit(b);
  return kDegrees * std::atan2(u.cross(v).norm(), u.dot(v));
}

double corner(const Pose& pose, int a, int vertex, int b) {
  return angle_between(pose.col(a) - pose.col(vertex), pose.col(b) - pose.col(vertex));
}

/// As `Swing` takes it: forward, outward and down in a frame of the torso.
Vector3d hanging(const Eigen::Matrix3d& frame, const Vector3d& bone, int side) {
  const Vector3d local = frame.transpose() * unit(bone);
  return {local.z(), side ? -local.x() : local.x(), -local.y()};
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

std::vector<int> joints_of_angle(int angle) {
  const int side = angle % 2;
  std::vector<int> torso = {kLeftShoulder, kRightShoulder, kLeftHip, kRightHip};
  if (angle / 2 == 2) return {kLeftHip + side, kLeftKnee + side, kLeftAnkle + side};
  if (angle / 2 == 3) return {kLeftKnee + side, kLeftAnkle + side, kLeftToe + side};
  if (angle / 2 == 6) return {kLeftShoulder + side, kLeftElbow + side, kLeftWrist + side};
  if (angle / 2 == 4 || angle / 2 == 5) return {kLeftShoulder, kRightShoulder, kLeftElbow + side};
  if (angle / 2 < 2) torso.push_back(kLeftKnee + side);
  return torso;
}

LinkVectors measured_links(const Pose& pose) {
  LinkVectors links = links_of(pose);
  if (links.col(kTrunk).hasNaN()) {
    links.col(kTrunk) = (kChest.in(pose) - pose.col(kWaist)) / kTrunkAboveWaist;
  }
  return links;
}

Goniometer::Goniometer(const FootSlopes& foot_slopes) {
  for (int side = 0; side < 2; ++side) {
    if (!std::isnan(foot_slopes[side])) foot_slopes_[side] = foot_slopes[side];
  }
}

ClinicalAngles Goniometer::measure(const LinkVectors& links) {
  const Eigen::Matrix3d hips = hips_frame(links), chest = chest_frame(links);
  ClinicalAngles angles;
  for (int side = 0; side < 2; ++side) {
    const Vector3d thigh = links.col(kLeftThigh + side), shank = links.col(kLeftShank + side);
    const Vector3d arm = links.col(kLeftUpperArm + side);
    const Eigen::Vector2d hip = hips_[side].update(hanging(hips, thigh, side));
    const Eigen::Vector2d shoulder = shoulders_[side].update(hanging(chest, arm, side));
    angles[0 + side] = hip[0];
    angles[2 + side] = hip[1];
    angles[4 + side] = knee_flexion(thigh, shank, links.col(kHipLine));
    angles[6 + side] =
        angle_between(shank, links.col(kLeftFoot + side)) - (90 - foot_slopes_[side]);
    angles[8 + side] = shoulder[0];
    angles[10 + side] = shoulder[1];
    angles[12 + side] = angle_between(arm, links.col(kLeftForearm + side));
  }
  const Vector3d trunk = heading_frame(links).transpose() * unit(links.col(kTrunk));
  const Eigen::Vector2d lean = trunk_.update({trunk.z(), -trunk.x(), trunk.y()});
  angles[14] = lean[0];
  angles[15] = lean[1];
  return angles;
}

}  // namespace limbwise::body
