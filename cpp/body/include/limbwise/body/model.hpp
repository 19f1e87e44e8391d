// The articulated body: sixteen rigid segments, their joints' limits, and points fixed on them.
//
// Standing with the arms down, every segment has X to the person's left, Y up and Z forward. A foot
// has Z from ankle to toe, and a shoulder girdle X along the line from neck to shoulder. The pelvis
// moves freely. Every other segment swings and twists about the joint at which it starts:
//   point = start of its segment + rotation of its segment · offset
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <string_view>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::body {

/// Parents come before their children, and left before right.
struct Segment {
  enum Name : int {
    kPelvis,
    kTrunk,
    kLeftGirdle,
    kRightGirdle,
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
    kNeck,
    kHead,
  };
  std::string_view name;
  int parent;
  Point start;
  int end;                     ///< The joint that its bone reaches.
  std::array<double, 3> bone;  ///< The way from `start` to `end`, in its own axes.

  Eigen::Vector3d axis() const { return Eigen::Vector3d(bone.data()); }
};
inline constexpr int kSegmentCount = 16;

inline constexpr std::array<Segment, kSegmentCount> kSegments = {{
    {"pelvis", -1, kPelvis, kWaist, {0, 1, 0}},
    {"trunk", Segment::kPelvis, kWaist, kNeck, {0, 1, 0}},
    {"left_girdle", Segment::kTrunk, kNeck, kLeftShoulder, {1, 0, 0}},
    {"right_girdle", Segment::kTrunk, kNeck, kRightShoulder, {-1, 0, 0}},
    {"left_upper_arm", Segment::kLeftGirdle, kLeftShoulder, kLeftElbow, {0, -1, 0}},
    {"right_upper_arm", Segment::kRightGirdle, kRightShoulder, kRightElbow, {0, -1, 0}},
    {"left_forearm", Segment::kLeftUpperArm, kLeftElbow, kLeftWrist, {0, -1, 0}},
    {"right_forearm", Segment::kRightUpperArm, kRightElbow, kRightWrist, {0, -1, 0}},
    {"left_thigh", Segment::kPelvis, kLeftHip, kLeftKnee, {0, -1, 0}},
    {"right_thigh", Segment::kPelvis, kRightHip, kRightKnee, {0, -1, 0}},
    {"left_shank", Segment::kLeftThigh, kLeftKnee, kLeftAnkle, {0, -1, 0}},
    {"right_shank", Segment::kRightThigh, kRightKnee, kRightAnkle, {0, -1, 0}},
    {"left_foot", Segment::kLeftShank, kLeftAnkle, kLeftToe, {0, 0, 1}},
    {"right_foot", Segment::kRightShank, kRightAnkle, kRightToe, {0, 0, 1}},
    {"neck", Segment::kTrunk, kNeck, kHead, {0, 1, 0}},
    {"head", Segment::kNeck, kHead, kHeadTop, {0, 1, 0}},
}};

/// Each segment's axes in the world, as columns.
using Frames = std::array<Eigen::Matrix3d, kSegmentCount>;

/// A person's own lengths, in metres.
struct Shape {
  Eigen::Array<double, kSegmentCount, 1> bones;
  double hip_width;
};

/// A joint centre, a landmark or a marker.
struct BodyPoint {
  int segment;
  Eigen::Vector3d offset;  ///< From the segment's start, in its axes.
};

BodyPoint joint_centre(const Shape& shape, int joint);

/// Height above the sole of a planted foot's toe joint, for a person of `kDefaultHeight`.
inline constexpr double kToeHeight = 0.015;

/// Where the back of a foot meets the floor, for a person of `kDefaultHeight`. Side 0 is left.
BodyPoint heel(const Shape& shape, int side);

/// A joint keeps its segment's bone within a cone, which is fixed in the parent's axes.
struct JointLimit {
  int segment;
  Eigen::Vector3d axis;
  double cosine, sine;  ///< Of the cone's half angle.
};
std::span<const JointLimit> joint_limits();

}  // namespace limbwise::body
