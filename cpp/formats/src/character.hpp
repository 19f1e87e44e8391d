// A humanoid rig at rest, measured for retargeting. Lengths are in the scene's units.
#pragma once

#include "formats/src/foot_locking.hpp"
#include "limbwise/formats/retargeting.hpp"

namespace limbwise::formats {

/// A node that gets keyframes. It turns in the world by (its source's turn) · `to_source`.
struct DrivenBone {
  int node;
  /// Earlier in the list: the bone that it is jointed to. The hips have none.
  int parent;
  /// The bone that moves it in the scene's own tree, or -1.
  int carrier = -1;
  /// A bone of the source, or a place between that and the next.
  double source;
  Eigen::Quaterniond to_source;
  /// At rest: its place in the world, its own rotation, and the world as its parent node sees it.
  Eigen::Vector3d place;
  Eigen::Quaterniond rotation;
  Eigen::Affine3d into_parent;
};

struct Character {
  Character(std::span<const SceneNode> nodes, const Humanoid& humanoid);

  /// The hips come first.
  std::vector<DrivenBone> bones;
  std::array<Eigen::Vector3d, 2> hip_joints;
  std::array<LegShape, 2> legs;
  double floor;
};

}  // namespace limbwise::formats
