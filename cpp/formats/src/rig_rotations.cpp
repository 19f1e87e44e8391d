#include "limbwise/formats/rig_rotations.hpp"

#include <Eigen/Geometry>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr std::size_t kMaxSamples = 64;
constexpr double kLeastBend = 0.5;  // the sine of 30 degrees
// The mean length of unit vectors: that are fixed in a node, and that scatter by about 15 degrees.
constexpr double kRigid = 0.995, kSteady = 0.965;
constexpr double kNearAxis = 0.85;  // a cosine: about 30 degrees

bool has_hinge(int segment) {
  return segment >= Segment::kLeftUpperArm && segment < Segment::kLeftShank;
}

/// NaN if no coordinate axis is near.
Vector3d nearest_axis(const Vector3d& vector) {
  int axis = 0;
  const bool is_near = vector.cwiseAbs().maxCoeff(&axis) > kNearAxis * vector.norm();
  return Vector3d::Unit(axis) * (is_near ? std::copysign(1.0, vector[axis]) : NAN);
}

/// The segment's X and Y in its node's axes, from the mean of its frames there. NaN if unsound.
Eigen::Matrix<double, 3, 2> axes_in_node(int segment, const Matrix3d& mean) {
  const bool is_pelvis = segment == Segment::kPelvis;
  const Vector3d fixed = is_pelvis ? Vector3d(mean.col(0)) : mean * kSegments[segment].axis();
  const Vector3d bone = fixed.normalized() * (fixed.norm() > kRigid ? 1 : NAN);
  const Vector3d seen = mean.col(twist_reference(segment));
  Vector3d other =
      has_hinge(segment) ? Vector3d(seen * (seen.norm() > kSteady ? 1 : NAN)) : nearest_axis(seen);
  other = (other - other.dot(bone) * bone).normalized();
  Eigen::Matrix<double, 3, 2> axes;
  if (is_pelvis) return (axes << bone, other).finished();
  const double along_y = kSegments[segment].bone[1];
  // A foot's bone is its Z. In a mirrored file, the node's axes are left-handed.
  const Vector3d up = along_y != 0 ? Vector3d(along_y * bone) : bone.cross(other);
  return (axes << other, up.dot(mean.col(1)) < 0 ? Vector3d(-up) : up).finished();
}

}  // namespace

std::array<int, kRigSegments.size()> segment_nodes(std::span<const Node> rig,
                                                   const std::array<int, kJoints>& joints) {
  const auto parent = [&](int node) {
    require(node < std::ssize(rig) && (node < 0 || rig[node].parent < node), "no such node");
    return node < 0 ? -1 : rig[node].parent;
  };
  std::array<int, kRigSegments.size()> nodes;
  // The parent of its end, since twist bones may lie between that and its start.
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    nodes[i] = parent(joints[kSegments[kRigSegments[i]].end]);
  }
  int left = parent(joints[kLeftHip]), right = parent(joints[kRightHip]);
  while (left != right) {
    int& later = left > right ? left : right;
    later = parent(later);
  }
  nodes[0] = left;
  return nodes;
}

std::array<bool, kRigSegments.size()> to_segment_rotations(std::span<const Pose> poses,
                                                           const NodeAxes& axes,
                                                           const Matrix3d& to_world) {
  for (const auto& own : axes) require(own.size() == poses.size(), "each pose needs its axes");
  const Matrix3d turn = to_world / to_world.col(0).norm();
  std::array<Matrix3d, kRigSegments.size()> sums;
  sums.fill(Matrix3d::Zero());
  std::array<double, kRigSegments.size()> counts = {};
  const std::size_t samples = std::min(poses.size(), kMaxSamples);
  for (std::size_t k = 0; k < samples; ++k) {
    const std::size_t t = (2 * k + 1) * poses.size() / (2 * samples);
    const Frames frames = segment_frames(poses[t]);
    for (std::size_t i = 0; i < kRigSegments.size(); ++i) {
      const int s = kRigSegments[i];
      if (frames[s].hasNaN()) continue;
      if (has_hinge(s) && !(frames[s].col(1).cross(frames[s + 2].col(1)).norm() > kLeastBend)) {
        continue;
      }
      sums[i] += axes[i][t] * turn.transpose() * frames[s];
      counts[i] += 1;
    }
  }
  std::array<bool, kRigSegments.size()> related;
  for (std::size_t i = 0; i < kRigSegments.size(); ++i) {
    runtime::checkpoint();
    const auto in_node = axes_in_node(kRigSegments[i], sums[i] / counts[i]);
    if (!(related[i] = !in_node.hasNaN())) continue;
    for (Rotation& own : axes[i]) {
      const Vector3d x = turn * (own.transpose() * in_node.col(0));
      const Vector3d y = turn * (own.transpose() * in_node.col(1));
      own << x, y, x.cross(y);
    }
  }
  return related;
}

}  // namespace limbwise::formats
