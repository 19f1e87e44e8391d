#include "limbwise/body/angles.hpp"

#include <cmath>

#include "body/src/one_lane.hpp"
#include "body/src/reading_formulas.hpp"

namespace limbwise::body {
namespace {

using lanes::as;

double corner(const Pose& pose, int a, int vertex, int b) {
  const auto towards = [&](int joint) {
    return as<lanes::Vector<double>>((pose.col(joint) - pose.col(vertex)).eval());
  };
  return angle_between(towards(a), towards(b));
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
  links.col(kTrunk) = as<Eigen::Vector3d>(measured_trunk(as<lanes::Joints<double>>(pose)));
  return links;
}

Goniometer::Goniometer(const FootSlopes& foot_slopes) {
  for (int side = 0; side < 2; ++side) {
    if (!std::isnan(foot_slopes[side])) foot_slopes_[side] = foot_slopes[side];
  }
}

ClinicalAngles Goniometer::measure(const LinkVectors& links) {
  return measure(read_links(as<lanes::Links<double>>(links)));
}

ClinicalAngles Goniometer::measure(const GoniometerReading<double>& reading) {
  ClinicalAngles angles;
  for (int side = 0; side < 2; ++side) {
    const Eigen::Vector2d hip = hips_[side].update(reading.hips[side]);
    const Eigen::Vector2d shoulder = shoulders_[side].update(reading.shoulders[side]);
    angles[0 + side] = hip[0];
    angles[2 + side] = hip[1];
    angles[4 + side] = reading.knees[side];
    angles[6 + side] = reading.feet[side] - (90 - foot_slopes_[side]);
    angles[8 + side] = shoulder[0];
    angles[10 + side] = shoulder[1];
    angles[12 + side] = reading.elbows[side];
  }
  const Eigen::Vector2d lean = trunk_.update(reading.trunk);
  angles[14] = lean[0];
  angles[15] = lean[1];
  return angles;
}

}  // namespace limbwise::body
