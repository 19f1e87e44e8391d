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

constexpr std::size_t kSampleSize = 256;
constexpr double kNever = -INFINITY;
constexpr double kFastestTwist = 720 / kDegrees;  // a second; any faster looks like a flip
constexpr double kShortest = 1e-6;

bool is_known(const Vector3d& point) { return !std::isnan(point.sum()); }
Vector3d either(const Vector3d& first, const Vector3d& second) {
  return is_known(first) ? first : second;
}
Vector3d usual_offset(int bone) { return Vector3d(kBoneDefinitions[bone].offset.data()); }
bool is_collar(int bone) { return bone == kLeftCollar || bone == kLeftCollar + kLimbBones; }
bool is_arm(int bone) { return bone == kLeftArm || bone == kLeftArm + kLimbBones; }
bool is_thigh(int bone) { return bone == kLeftUpLeg || bone == kLeftUpLeg + kLimbBones; }

/// Zero where `vector` is unknown or has no direction.
Vector3d direction_of(const Vector3d& vector) {
  const double length = vector.norm();
  return length > kShortest ? Vector3d(vector * (1 / length)) : Vector3d::Zero();
}

Vector3d across(const Vector3d& vector, const Vector3d& axis) {
  return vector - vector.dot(axis) * axis;
}

/// `side`, square to `from`, after the least turn that takes `from` to `to`.
Vector3d parallel_transport(const Vector3d& side, const Vector3d& from, const Vector3d& to) {
  const double nearness = 1 + from.dot(to);
  return nearness > 1e-9 ? Vector3d(side - side.dot(to) / nearness * (from + to)) : side;
}

/// Columns: the way that each bone points at rest, the side that shows its twist, and a third.
const std::array<Matrix3d, kBones> kRestAxes = [] {
  std::array<Matrix3d, kBones> axes;
  axes.fill(Matrix3d::Identity());
  for (int bone = kSpine; bone < kBones; ++bone) {
    if (is_leaf(bone)) continue;
    const Vector3d side = bone <= kSpine2 ? Vector3d::UnitX() : Vector3d::UnitZ();
    axes[bone] = axes_from(usual_offset(bone + 1).normalized(), side);
  }
  return axes;
}();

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
  targets[kNeckBone] = neck;
  for (int side = 0; side < 2; ++side) {
    targets[kLeftCollar + side * kLimbBones] =
        chest + 0.2 * (pose.col(kLeftShoulder + side) - chest);
  }
  return targets;
}

/// Where a hinge of these unit vectors puts the upper one's side. `sign` is 1 if it bends that way.
Vector3d side_by_hinge(const Vector3d& upper, const Vector3d& lower, double sign,
                       const Vector3d& usual) {
  const Vector3d side = sign * direction_of(across(lower, upper));
  if (side.isZero()) return usual;
  // A slight bend the wrong way is hyperextension, and no half turn of the limb.
  const double chord = (lower - upper).norm() * (1 + 0.5 * std::min(0.0, side.dot(usual)));
  static const double kWellBentChord = 2 * std::sin(kWellBent / 2 / kDegrees);
  const double share = smoothstep(chord, kWellBentChord / 3, kWellBentChord);
  return share * side + (1 - share) * usual;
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

Matrix3d axes_from(const Vector3d& first, const Vector3d& second) {
  const Vector3d side = across(second, first), unit = side * (1 / side.norm());
  Matrix3d axes;
  axes << first, unit, first.cross(unit);
  return axes;
}

std::vector<std::size_t> evenly_spaced(std::span<const std::size_t> frames, std::size_t most) {
  std::vector<std::size_t> sample(std::min(frames.size(), most));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = frames[i * frames.size() / sample.size()];
  }
  return sample;
}

RotationSolver::RotationSolver(std::span<const Pose> poses) {
  for (int bone = 0; bone < kBones; ++bone) {
    bones_[bone].offset = bones_[bone].translation = usual_offset(bone);
  }
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (!poses[i].row(0).array().isNaN().all()) shown.push_back(i);
  }
  // Backwards, so that a bone that is unknown at the start waits in the pose that it will have.
  std::vector<std::size_t> sample = evenly_spaced(shown, kSampleSize);
  std::ranges::reverse(sample);
  // The collars hang on the measured spine, and the arms on the measured collars.
  for (int round = 0; round < 3; ++round) measure(poses, sample);
  for (BoneState& bone : bones_) bone.time = kNever;
}

void RotationSolver::measure(std::span<const Pose> poses, std::span<const std::size_t> sample) {
  std::array<std::array<std::vector<double>, 4>, kBones> found;  // x, y, z and length
  for (const std::size_t frame : sample) {
    for (BoneState& bone : bones_) bone.time = kNever;
    update(poses[frame], 0);
    const Targets targets = targets_of(poses[frame]);
    for (int bone = kSpine; bone < kBones; ++bone) {
      if (!is_known(targets[bone])) continue;
      const BoneState& parent = bones_[kBoneDefinitions[bone].parent];
      const Vector3d translation = parent.axes.transpose() * (targets[bone] - parent.place);
      for (int axis = 0; axis < 3; ++axis) found[bone][axis].push_back(translation[axis]);
      found[bone][3].push_back(translation.norm());
    }
  }
  for (int bone = kSpine; bone < kBones; ++bone) {
    auto& [x, y, z, length] = found[bone];
    if (length.empty()) continue;
    BoneState& state = bones_[bone];
    state.offset = is_collar(bone) ? Vector3d(median(x), median(y), median(z))
                                   : Vector3d(median(length) * usual_offset(bone).normalized());
  }
}

void RotationSolver::update(const Pose& pose, double time) {
  const Targets targets = targets_of(pose);
  place_root(pose, targets, time);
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
    if (!is_leaf(bone)) aim(bone, pose, targets, time);
    state.axes = is_leaf(bone) ? parent.axes : Matrix3d(parent.axes * state.rotation);
  }
}

void RotationSolver::place_root(const Pose& pose, const Targets& targets, double time) {
  BoneState& root = bones_[kHips];
  const Vector3d left =
      direction_of(either(kLinks[kHipLine].in(pose), kLinks[kShoulderLine].in(pose)));
  if (!left.isZero()) {
    // Some rigs have their waist so near the pelvis that it shows no direction.
    const Vector3d choices[] = {targets[kSpine1] - targets[kHips],
                                targets[kNeckBone] - targets[kHips], Vector3d::UnitY()};
    for (const Vector3d& up : choices) {
      if (!(across(up, left).norm() > 0.04)) continue;
      root.rotation = axes_from(left, up);
      root.time = time;
      break;
    }
  }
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

void RotationSolver::aim(int bone, const Pose& pose, const Targets& targets, double time) {
  BoneState& state = bones_[bone];
  const Matrix3d& rest = kRestAxes[bone];
  const auto local = [&](const Vector3d& vector) {
    return direction_of(bones_[kBoneDefinitions[bone].parent].axes.transpose() * vector);
  };
  const Vector3d way = local(targets[bone + 1] - state.place);
  if (way.isZero()) return;

  Vector3d side = parallel_transport(rest.col(1), rest.col(0), way);
  if (bone == kSpine1 || bone == kSpine2) {
    // Half of the trunk's twist is above the waist.
    const Vector3d shoulders = across(local(kLinks[kShoulderLine].in(pose)), way);
    side = direction_of(shoulders + (bone == kSpine1 ? 1 : 1e-3) * side);
  } else if (is_arm(bone) || is_thigh(bone)) {
    const Vector3d lower = local(targets[bone + 2] - targets[bone + 1]);
    if (is_thigh(bone) && !lower.isZero()) {
      // A straight leg faces the way that its foot does.
      const Vector3d toes = across(local(targets[bone + 3] - targets[bone + 2]), lower);
      side = direction_of(0.3 * side + parallel_transport(toes, lower, way));
    }
    side = direction_of(side_by_hinge(way, lower, is_arm(bone) ? 1 : -1, side));
  }
  const Vector3d before =
      parallel_transport(state.rotation * rest.col(1), state.rotation * rest.col(0), way);
  side = turned_towards(before, side, way, kFastestTwist * (time - state.time));
  state.rotation = axes_from(way, side) * rest.transpose();
  state.time = time;
}

}  // namespace limbwise::formats
