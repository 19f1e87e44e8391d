// A motion as the rotations of an animator's skeleton.
//
// At rest the skeleton stands in a T, faces +Z, and all its bones have the world's axes. A bone
// points at its child, and twists as its segment of the body model does.
#pragma once

#include <array>
#include <bitset>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "limbwise/body/motion_frames.hpp"

namespace limbwise::formats {

/// Depth first. A right limb's bones come `kLimbBones` after the left one's.
enum Bone : int {
  kHips,
  kSpine,
  kSpine1,
  kSpine2,
  kNeckBone,
  kLeftCollar = 7,
  kLeftArm,
  kLeftUpLeg = 15,
};
inline constexpr int kBones = 23, kLimbBones = 4;

struct BoneDefinition {
  std::string_view name;
  int parent;
  /// The joint that the bone starts at, or -1.
  int joint;
  /// From the parent at rest, in a usual body.
  std::array<double, 3> offset;
};

/// The names are those of HumanIK and Mixamo.
inline constexpr std::array<BoneDefinition, kBones> kBoneDefinitions = {{
    {"Hips", -1, -1, {0, 0, 0}},
    {"Spine", 0, -1, {0, 0.05, 0}},
    {"Spine1", 1, body::kWaist, {0, 0.12, 0}},
    {"Spine2", 2, -1, {0, 0.17, 0}},
    {"Neck", 3, body::kNeck, {0, 0.17, 0}},
    {"Head", 4, body::kHead, {0, 0.15, 0}},
    {"HeadTop_End", 5, body::kHeadTop, {0, 0.12, 0}},
    {"LeftShoulder", 3, -1, {0, 0.17, 0}},
    {"LeftArm", 7, body::kLeftShoulder, {0.18, 0, 0}},
    {"LeftForeArm", 8, body::kLeftElbow, {0.29, 0, 0}},
    {"LeftHand", 9, body::kLeftWrist, {0.25, 0, 0}},
    {"RightShoulder", 3, -1, {0, 0.17, 0}},
    {"RightArm", 11, body::kRightShoulder, {-0.18, 0, 0}},
    {"RightForeArm", 12, body::kRightElbow, {-0.29, 0, 0}},
    {"RightHand", 13, body::kRightWrist, {-0.25, 0, 0}},
    {"LeftUpLeg", 0, body::kLeftHip, {0.09, 0, 0}},
    {"LeftLeg", 15, body::kLeftKnee, {0, -0.42, 0}},
    {"LeftFoot", 16, body::kLeftAnkle, {0, -0.41, 0}},
    {"LeftToeBase", 17, body::kLeftToe, {0, -0.0473, 0.13}},  // 20 degrees down: the sole is flat
    {"RightUpLeg", 0, body::kRightHip, {-0.09, 0, 0}},
    {"RightLeg", 19, body::kRightKnee, {0, -0.42, 0}},
    {"RightFoot", 20, body::kRightAnkle, {0, -0.41, 0}},
    {"RightToeBase", 21, body::kRightToe, {0, -0.0473, 0.13}},
}};

constexpr bool is_leaf(int bone) {
  return bone + 1 == kBones || kBoneDefinitions[bone + 1].parent != bone;
}

struct BoneState {
  /// From the parent, in the parent's axes: at rest, and now.
  Eigen::Vector3d offset, translation;
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  /// In the world.
  Eigen::Vector3d place;
  Eigen::Matrix3d axes;
  /// When `rotation` was last set, and whether its twist was then measured.
  double time = -std::numeric_limits<double>::infinity();
  bool was_measured = false;
};

/// What the body model says of one frame.
struct ModelFrames {
  body::Frames segments;
  std::bitset<body::kSegmentCount> has_measured_twist;
};

/// Frames are independent here, so threads can share the work. The pelvis is NaN only if neither
/// the hips nor the shoulders show a heading.
ModelFrames model_frames(const body::MotionView& motion, std::size_t frame);

class RotationSolver {
 public:
  /// Takes the bones' lengths from the whole of `motion`.
  explicit RotationSolver(const body::MotionView& motion);

  /// Give it the frames in order. Each known joint is met exactly. A bone that a missing joint
  /// leaves open stays as it was.
  void update(const body::Pose& pose, const ModelFrames& model, double time);

  const BoneState& operator[](int bone) const { return bones_[bone]; }

 private:
  using Targets = std::array<Eigen::Vector3d, kBones>;

  void measure(std::span<const body::Pose> poses, std::span<const ModelFrames> models);
  void set_offset(int bone, const Eigen::Vector3d& offset);
  void place_root(const Eigen::Matrix3d& axes, const Targets& targets);
  void aim(int bone, const Eigen::Vector3d& target, const Eigen::Matrix3d& segment,
           bool is_measured, double time);

  std::array<BoneState, kBones> bones_;
  /// Columns: the way that each bone points at rest, the side that shows its twist, and a third.
  std::array<Eigen::Matrix3d, kBones> rest_axes_;
};

/// Up to `most` of `frames`, evenly spread.
std::vector<std::size_t> evenly_spaced(std::span<const std::size_t> frames, std::size_t most);

}  // namespace limbwise::formats
