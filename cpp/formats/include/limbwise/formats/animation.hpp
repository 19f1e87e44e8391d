// A movement as keyframes for the bones of rotation_solver.hpp, and for a bone at each extra point.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

#include "limbwise/body/motion_frames.hpp"

namespace limbwise::formats {

/// Metres by which a known joint may be off once the bones that do not slide are made rigid.
inline constexpr double kRigidTolerance = 0.0008;

using Quaternion = Eigen::Matrix<float, 4, 1, Eigen::DontAlign>;  // x, y, z, w

struct BoneAnimation {
  int parent;
  /// From the parent, in the parent's axes: at rest, and in each frame unless the bone is rigid.
  Eigen::Vector3d offset;
  std::vector<Eigen::Vector3d> translations;
  /// In each frame, unless the bone has no children. Neighbours never differ in sign.
  std::vector<Quaternion> rotations;
};

/// `extras` is (frame, point). An extra point hangs on the bone that it moves with most nearly.
std::vector<BoneAnimation> animate(const body::MotionView& motion,
                                   std::span<const Eigen::Vector3d> extras);

}  // namespace limbwise::formats
