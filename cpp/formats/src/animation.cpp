#include "limbwise/formats/animation.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "limbwise/formats/rotation_solver.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::formats {
namespace {

using Eigen::Vector3d;

constexpr std::size_t kSampleSize = 32;
constexpr std::size_t kFramesAtOnce = 2048, kFramesInTask = 128;

Vector3d seen_from(const BoneState& bone, const Vector3d& point) {
  return bone.axes.transpose() * (point - bone.place);
}

/// The bone of extra point `index`, of `count`, with its parent and offset.
BoneAnimation attach(RotationSolver solver, const body::MotionView& motion,
                     std::span<const Vector3d> extras, std::size_t index, std::size_t count) {
  const std::span<const body::Pose> poses = motion.poses;
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (!std::isnan(extras[i * count + index].sum())) shown.push_back(i);
  }
  const std::vector<std::size_t> sample = evenly_spaced(shown, kSampleSize);
  std::vector<Eigen::Matrix3Xd> seen(kBones, Eigen::Matrix3Xd(3, sample.size()));
  std::array<bool, kBones> exists = {true};
  for (int i = 0; i < std::ssize(sample); ++i) {
    solver.update(poses[sample[i]], model_frames(motion, sample[i]), i);
    for (int bone = 0; bone < kBones; ++bone) {
      seen[bone].col(i) = seen_from(solver[bone], extras[sample[i] * count + index]);
      const int joint = kBoneDefinitions[bone].joint;
      exists[bone] |= joint >= 0 && !std::isnan(poses[sample[i]](0, joint));
    }
  }
  BoneAnimation keys{kHips, Vector3d::Zero(), {}, {}};
  double least = INFINITY;
  for (int bone = 0; bone < kBones && !sample.empty(); ++bone) {
    const Vector3d mean = seen[bone].rowwise().mean();
    // Where several bones move alike, the nearest wins.
    const double cost = (seen[bone].colwise() - mean).colwise().norm().mean() + 0.05 * mean.norm();
    if (!exists[bone] || cost >= least) continue;
    least = cost;
    keys.parent = bone;
    keys.offset = mean;
  }
  return keys;
}

/// A rigid bone's error moves everything below it, so the bones of a chain share the tolerance.
void make_rigid_where_possible(std::vector<BoneAnimation>& bones) {
  std::vector<double> errors(bones.size());
  for (std::size_t bone = 1; bone < bones.size(); ++bone) {
    BoneAnimation& keys = bones[bone];
    double squared = 0;
    for (const Vector3d& translation : keys.translations) {
      squared = std::max(squared, (translation - keys.offset).squaredNorm());
    }
    errors[bone] = errors[keys.parent];
    if (errors[bone] + std::sqrt(squared) > kRigidTolerance) continue;
    errors[bone] += std::sqrt(squared);
    keys.translations = {};
  }
}

/// Most bones of a lifted motion never leave their offset, and so never take memory.
void add_translation(BoneAnimation& keys, std::size_t frame, std::size_t frames,
                     const Vector3d& translation) {
  if (keys.translations.empty()) {
    if (keys.parent >= 0 && (translation - keys.offset).squaredNorm() < 1e-12) return;
    keys.translations.reserve(frames);
    keys.translations.assign(frame, keys.offset);
  }
  keys.translations.push_back(translation);
}

void add_rotation(BoneAnimation& keys, const Eigen::Matrix3d& rotation) {
  const Quaternion quaternion = Eigen::Quaterniond(rotation).coeffs().cast<float>();
  const float nearness =
      keys.rotations.empty() ? quaternion.w() : quaternion.dot(keys.rotations.back());
  keys.rotations.push_back(nearness < 0 ? Quaternion(-quaternion) : quaternion);
}

}  // namespace

std::vector<BoneAnimation> animate(const body::MotionView& motion,
                                   std::span<const Vector3d> extras) {
  const body::Times times = motion.times;
  const std::span<const body::Pose> poses = motion.poses;
  body::check_times(times);
  const std::size_t frames = times.size(), count = extras.size() / frames;
  require(poses.size() == frames && extras.size() == count * frames, "each time needs one pose");
  RotationSolver solver(motion);
  std::vector<BoneAnimation> bones;
  for (int bone = 0; bone < kBones; ++bone) {
    bones.push_back({kBoneDefinitions[bone].parent, solver[bone].offset, {}, {}});
    if (!is_leaf(bone)) bones[bone].rotations.reserve(frames);
  }
  for (std::size_t i = 0; i < count; ++i) bones.push_back(attach(solver, motion, extras, i, count));

  std::vector<ModelFrames> models(std::min(frames, kFramesAtOnce));
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    checkpoints.step();
    if (frame % kFramesAtOnce == 0) {
      const auto prepare = [&](std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) models[i] = model_frames(motion, frame + i);
      };
      runtime::parallel_ranges(std::min(frames - frame, kFramesAtOnce), kFramesInTask, prepare);
    }
    solver.update(poses[frame], models[frame % kFramesAtOnce], times[frame]);
    for (int bone = 0; bone < kBones; ++bone) {
      add_translation(bones[bone], frame, frames, solver[bone].translation);
      if (!is_leaf(bone)) add_rotation(bones[bone], solver[bone].rotation);
    }
    for (std::size_t i = 0; i < count; ++i) {
      BoneAnimation& keys = bones[kBones + i];
      const Vector3d translation = seen_from(solver[keys.parent], extras[frame * count + i]);
      const Vector3d held = keys.translations.empty() ? keys.offset : keys.translations.back();
      add_translation(keys, frame, frames, std::isnan(translation.sum()) ? held : translation);
    }
  }
  make_rigid_where_possible(bones);
  return bones;
}

}  // namespace limbwise::formats
