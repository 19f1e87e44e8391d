// The body model, and the conventions of the whole core.
//
// Units are metres, seconds, degrees and pixels; NaN means missing. The world is right-handed with
// Y up and the floor at 0. A camera looks along +z with x to the right and y down.
#pragma once

#include <Eigen/Core>
#include <array>
#include <string_view>

namespace limbwise::body {

/// Paired joints come first, left before right.
enum Joint : int {
  kLeftShoulder,
  kRightShoulder,
  kLeftElbow,
  kRightElbow,
  kLeftWrist,
  kRightWrist,
  kLeftHip,
  kRightHip,
  kLeftKnee,
  kRightKnee,
  kLeftAnkle,
  kRightAnkle,
  kLeftToe,
  kRightToe,
  kWaist,
  kNeck,
  kHead,
  kHeadTop,
};
inline constexpr int kJoints = 18;
inline constexpr int kPairedJoints = 14;

inline constexpr std::array<std::string_view, kJoints> kJointNames = {
    "left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
    "left_hip",      "right_hip",      "left_knee",  "right_knee",  "left_ankle", "right_ankle",
    "left_toe",      "right_toe",      "waist",      "neck",        "head",       "head_top"};

constexpr int other_side(int joint) { return joint < kPairedJoints ? joint ^ 1 : joint; }

/// One frame: a column a joint. In memory it is a C array of shape (joint, axis).
using Pose = Eigen::Matrix<double, 3, kJoints, Eigen::DontAlign>;

/// The midpoint of two joints, or one joint named twice.
struct Point {
  int a, b;
  constexpr Point(int joint) : a(joint), b(joint) {}
  constexpr Point(int first, int second) : a(first), b(second) {}
  Eigen::Vector3d in(const Pose& pose) const { return 0.5 * (pose.col(a) + pose.col(b)); }
};
inline constexpr Point kPelvis{kLeftHip, kRightHip};
inline constexpr Point kChest{kLeftShoulder, kRightShoulder};

/// A vector between two points of the body. Rigid links are bones; the trunk's links flex.
struct Link {
  Point from, to;
  bool rigid;
  Eigen::Vector3d in(const Pose& pose) const { return to.in(pose) - from.in(pose); }
};

enum LinkName : int {
  kHipLine,
  kTrunk,
  kShoulderLine,
  kLeftUpperArm,
  kRightUpperArm,
  kLeftForearm,
  kRightForearm,
  kLeftThigh,
  kRightThigh,
  kLeftShank,
  kRightShank,
  kLeftFoot,
  kRightFoot,
  kLowerBack,
  kNape,
  kThroat,
  kSkull,
};
inline constexpr int kLinkCount = kJoints - 1;

/// With the pelvis, these fix every joint. Each starts where earlier ones have ended.
inline constexpr std::array<Link, kLinkCount> kLinks = {{
    {kRightHip, kLeftHip, true},
    {kPelvis, kChest, false},
    {kRightShoulder, kLeftShoulder, false},
    {kLeftShoulder, kLeftElbow, true},
    {kRightShoulder, kRightElbow, true},
    {kLeftElbow, kLeftWrist, true},
    {kRightElbow, kRightWrist, true},
    {kLeftHip, kLeftKnee, true},
    {kRightHip, kRightKnee, true},
    {kLeftKnee, kLeftAnkle, true},
    {kRightKnee, kRightAnkle, true},
    {kLeftAnkle, kLeftToe, true},
    {kRightAnkle, kRightToe, true},
    {kPelvis, kWaist, true},
    {kChest, kNeck, false},
    {kNeck, kHead, true},
    {kHead, kHeadTop, true},
}};

using LinkVectors = Eigen::Matrix<double, 3, kLinkCount>;
using LinkLengths = Eigen::Matrix<double, kLinkCount, 1>;

LinkVectors links_of(const Pose& pose);

/// The inverse of `links_of`.
Pose assemble(const Eigen::Vector3d& pelvis, const LinkVectors& links);

/// A person's height, where it is not known.
inline constexpr double kDefaultHeight = 1.7;

/// Height of the ankle joint above the sole.
inline constexpr double kAnkleHeight = 0.07;

/// Standing height: the ankle's height, then shank, thigh, pelvis to neck and neck to crown.
double stature(const Pose& pose);

}  // namespace limbwise::body
