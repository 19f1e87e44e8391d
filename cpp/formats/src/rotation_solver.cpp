#include "limbwise/formats/rotation_solver.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "limbwise/body/swing.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr std::size_t kFittedFrames = 256;
constexpr double kNever = -INFINITY;
constexpr double kFastestTwist = 720 / kDegrees;  // a second; any faster looks like a flip
constexpr double kShortest = 1e-6;
constexpr double kLeastCollarCosine = 0.5;

bool is_known(const Vector3d& point) { return !std::isnan(point.sum()); }
Vector3d either(const Vector3d& first, const Vector3d& second) {
  return is_known(first) ? first : second;
}
Vector3d usual_offset(int bone) { return Vector3d(kBoneDefinitions[bone].offset.data()); }
bool is_collar(int bone) { return bone == kLeftCollar || bone == kLeftCollar + kLimbBones; }
bool is_arm(int bone) { return bone == kLeftArm || bone == kLeftArm + kLimbBones; }

/// The segment that each bone twists with, or -1.
constexpr std::array<int, kBones> kSegmentOf = [] {
  std::array<int, kBones> segments;
  segments.fill(-1);
  for (int segment = Segment::kTrunk; segment < kSegmentCount; ++segment) {
    const auto end =
        std::ranges::find(kBoneDefinitions, kSegments[segment].end, &BoneDefinition::joint);
    segments[end->parent] = segment;
  }
  segments[kSpine1] = Segment::kTrunk;
  return segments;
}();

/// The axis that shows a bone's twist at rest: X for the spine, Y for a foot, and else Z. Its
/// segment's frame has the same one.
int side_axis(int bone) {
  if (bone <= kSpine2) return 0;
  return kSegments[kSegmentOf[bone]].bone[2] != 0 ? 1 : 2;
}

/// Zero where `vector` is unknown or has no direction.
Vector3d direction_of(const Vector3d& vector) {
  const double length = vector.norm();
  return length > kShortest ? Vector3d(vector * (1 / length)) : Vector3d::Zero();
}

Vector3d across(const Vector3d& vector, const Vector3d& axis) {
  return vector - vector.dot(axis) * axis;
}

/// As columns: `first`, which has length 1, the part of `second` square to it, and their product.
Matrix3d axes_from(const Vector3d& first, const Vector3d& second) {
  const Vector3d side = across(second, first), unit = side * (1 / side.norm());
  Matrix3d axes;
  axes << first, unit, first.cross(unit);
  return axes;
}

/// Where each bone should start.
std::array<Vector3d, kBones> targets_of(const Pose& pose) {
  std::array<Vector3d, kBones> targets;
  for (int bone = 0; bone < kBones; ++bone) {
    if (const int joint = kBoneDefinitions[bone].joint; joint >= 0) targets[bone] = pose.col(joint);
  }
  const Vector3d pelvis = kPelvis.in(pose), chest = kChest.in(pose);
  const Vector3d neck = either(pose.col(kNeck), chest);
  const Vector3d waist = either(pose.col(kWaist), pelvis + (neck - pelvis) / 3);
  targets[kHips] = pelvis;
  targets[kSpine] = pelvis + 0.3 * (waist - pelvis);
  targets[kSpine1] = waist;
  targets[kSpine2] = 0.5 * (waist + neck);
  targets[kNeckBone] = targets[kLeftCollar] = targets[kLeftCollar + kLimbBones] = neck;
  return targets;
}

/// `goal`, or as far towards it about `axis` as `most` radians allow.
Vector3d turned_towards(const Vector3d& side, const Vector3d& goal, const Vector3d& axis,
                        double most) {
  if (goal.isZero()) return side;
  if (most > 3.2 || (goal - side).squaredNorm() < 0.4 * most * most) return goal;
  const Vector3d third = axis.cross(side);
  const double angle = std::clamp(std::atan2(goal.dot(third), goal.dot(side)), -most, most);
  return std::cos(angle) * side + std::sin(angle) * third;
}

}  // namespace

std::vector<std::size_t> evenly_spaced(std::span<const std::size_t> frames, std::size_t most) {
  std::vector<std::size_t> sample(std::min(frames.size(), most));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = frames[i * frames.size() / sample.size()];
  }
  return sample;
}

ModelFrames model_frames(const MotionView& motion, std::size_t frame) {
  Pose pose = motion.poses[frame];
  // Seen from the chest up, the trunk is taken to be upright, so that the head and arms face on.
  if (!is_known(either(pose.col(kWaist), kPelvis.in(pose)))) {
    pose.col(kWaist) = either(pose.col(kNeck), kChest.in(pose)) - Vector3d::UnitY();
  }
  const Twists measured = measured_twists(motion, frame);
  ModelFrames model{segment_frames(pose, measured), {}};
  if (Matrix3d& pelvis = model.segments[Segment::kPelvis]; pelvis.hasNaN())
    pelvis = torso_frame(pose);
  for (int s = 0; s < kSegmentCount; ++s) model.has_measured_twist[s] = is_known(measured[s]);
  return model;
}

RotationSolver::RotationSolver(const MotionView& motion) {
  rest_axes_.fill(Matrix3d::Identity());
  for (int bone = 0; bone < kBones; ++bone) {
    set_offset(bone, usual_offset(bone));
    bones_[bone].translation = usual_offset(bone);
  }
  const std::span<const Pose> poses = motion.poses;
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (!poses[i].row(0).array().isNaN().all()) shown.push_back(i);
  }
  // Backwards, so that a bone that is unknown at the start waits in the pose that it will have.
  std::vector<std::size_t> sample = evenly_spaced(shown, kFittedFrames);
  std::ranges::reverse(sample);
  std::vector<Pose> sampled;
  std::vector<ModelFrames> models;
  for (const std::size_t frame : sample) {
    sampled.push_back(poses[frame]);
    models.push_back(model_frames(motion, frame));
  }
  // The collars hang on the measured spine, and the arms on the measured collars.
  for (int round = 0; round < 3; ++round) measure(sampled, models);
  for (BoneState& bone : bones_) bone.time = kNever;
}

void RotationSolver::set_offset(int bone, const Vector3d& offset) {
  bones_[bone].offset = offset;
  const int parent = kBoneDefinitions[bone].parent;
  if (parent < kSpine || parent != bone - 1) return;
  // A collar rests in its owner's usual slope, unless that is no shoulder's.
  const Vector3d usual = usual_offset(bone).normalized(), own = direction_of(offset);
  const Vector3d way = own.dot(usual) > kLeastCollarCosine ? own : usual;
  bones_[bone].offset = offset.norm() * way;
  rest_axes_[parent] = axes_from(way, Vector3d::Unit(side_axis(parent)));
}

void RotationSolver::measure(std::span<const Pose> poses, std::span<const ModelFrames> models) {
  std::array<std::array<std::vector<double>, 4>, kBones> found;  // x, y, z and length
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    for (BoneState& bone : bones_) bone.time = kNever;
    update(poses[frame], models[frame], 0);
    const Targets targets = targets_of(poses[frame]);
    for (int bone = kSpine; bone < kBones; ++bone) {
      if (!is_known(targets[bone])) continue;
      const BoneState& parent = bones_[kBoneDefinitions[bone].parent];
      const Matrix3d& axes = is_arm(bone) ? bones_[kSpine2].axes : parent.axes;
      const Vector3d translation = axes.transpose() * (targets[bone] - parent.place);
      for (int axis = 0; axis < 3; ++axis) found[bone][axis].push_back(translation[axis]);
      found[bone][3].push_back(translation.norm());
    }
  }
  for (int bone = kSpine; bone < kBones; ++bone) {
    auto& [x, y, z, length] = found[bone];
    if (length.empty()) continue;
    const Vector3d middle(median(x), median(y), median(z));
    const Vector3d way = is_arm(bone) ? middle : usual_offset(bone);
    set_offset(bone, is_collar(bone) ? middle : Vector3d(median(length) * direction_of(way)));
  }
}

void RotationSolver::update(const Pose& pose, const ModelFrames& model, double time) {
  const Targets targets = targets_of(pose);
  place_root(model.segments[Segment::kPelvis], targets);
  for (int bone = kSpine; bone < kBones; ++bone) {
    const BoneDefinition& definition = kBoneDefinitions[bone];
    const BoneState& parent = bones_[definition.parent];
    BoneState& state = bones_[bone];
    if (definition.joint >= 0 && is_known(targets[bone])) {
      state.place = targets[bone];
      state.translation = parent.axes.transpose() * (state.place - parent.place);
    } else {
      if (definition.joint < 0) state.translation = state.offset;
      state.place = parent.place + parent.axes * state.translation;
    }
    if (const int segment = kSegmentOf[bone]; segment >= 0) {
      aim(bone, targets[bone + 1], model.segments[segment], model.has_measured_twist[segment],
          time);
    } else if (bone == kSpine) {
      aim(bone, targets[bone + 1], Matrix3d::Constant(NAN), false, time);
    }
    state.axes = is_leaf(bone) ? parent.axes : Matrix3d(parent.axes * state.rotation);
  }
}

void RotationSolver::place_root(const Matrix3d& axes, const Targets& targets) {
  BoneState& root = bones_[kHips];
  if (!axes.hasNaN()) root.rotation = axes;
  // Without a pelvis, the root keeps its place at rest from the nearest joint that is known.
  for (const int bone : {0, 15, 19, 2, 4, 8, 12, 5, 16, 20, 6, 9, 13, 17, 21, 10, 14, 18, 22}) {
    if (!is_known(targets[bone])) continue;
    Vector3d rest = Vector3d::Zero();
    for (int above = bone; above > 0; above = kBoneDefinitions[above].parent) {
      rest += bones_[above].offset;
    }
    root.translation = targets[bone] - root.rotation * rest;
    break;
  }
  root.place = root.translation;
  root.axes = root.rotation;
}

void RotationSolver::aim(int bone, const Vector3d& target, const Matrix3d& segment,
                         bool is_measured, double time) {
  BoneState& state = bones_[bone];
  const Matrix3d& rest = rest_axes_[bone];
  const auto to_parent = bones_[kBoneDefinitions[bone].parent].axes.transpose();
  const Vector3d way = direction_of(to_parent * (target - state.place));
  if (way.isZero()) return;

  Vector3d side = direction_of(across(to_parent * segment.col(side_axis(bone)), way));
  // A bone with no segment's frame does not twist, and the one at the waist goes half way.
  if (side.isZero() || bone == kSpine1) {
    side = direction_of(side + parallel_transport(rest.col(1), rest.col(0), way));
  }
  if (side.isZero() || !(is_measured && state.was_measured)) {
    const Vector3d before =
        parallel_transport(state.rotation * rest.col(1), state.rotation * rest.col(0), way);
    side = turned_towards(before, side, way, kFastestTwist * (time - state.time));
  }
  state.rotation = axes_from(way, side) * rest.transpose();
  state.time = time;
  state.was_measured = is_measured;
}

}  // namespace limbwise::formats
