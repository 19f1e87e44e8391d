// Paper B's joint graph, learnt as a minimum spanning tree of the joints, so any skeleton will do.
#pragma once

#include <vector>

#include "limbwise/gesture/poses.hpp"

namespace limbwise::gesture {

/// Added to a length before dividing by it: a bone that points at a 2D camera has no direction.
inline constexpr float kShortestBone = 0.02f;

struct Rig {
  int clip_joints = 0, axes = 0;
  /// Whether `normalise` removes the body's size, and in 3D the way that it faces.
  int removes_size = true, removes_heading = true;

  /// The clips' joints that the rig holds, parents first. All other indices count in this list.
  std::vector<int> sources;
  /// Each joint's neighbour towards the root, which comes first and is its own parent.
  std::vector<int> parents;
  /// Each joint's twin on the other side of the body, or itself.
  std::vector<int> twins;
  /// Joints far from each other, such as hands, feet and head, that distances are measured to.
  std::vector<int> anchors;
  /// Each joint's share in the body's centre: most for those that keep their distances.
  std::vector<float> steadiness;
  /// The usual distance to the parent.
  std::vector<float> lengths;
  /// The usual pose, (axis, joint), with x from side to side.
  std::vector<float> rest;

  int joints() const { return static_cast<int>(sources.size()); }
  Eigen::Map<const Figure> rest_figure() const { return {rest.data(), joints(), axes}; }
  /// The body's centre along one axis, at each step.
  Eigen::ArrayXf centre(const Poses& poses, int axis) const;

  /// The paper's smallest extent, in space: removes place, size and heading. Joints that were never
  /// seen take their usual place. False if too few were seen, or if they lie on one point.
  [[nodiscard]] bool normalise(Poses& poses) const;

  /// The same movement done by the other side of the body.
  Poses mirrored(const Poses& poses) const;
};

/// `twins` pairs the clips' joints; if it is empty, pairs are found from the usual pose.
Rig learn_rig(std::span<const Clip> clips, std::span<const int> twins, bool removes_size,
              bool removes_heading);

}  // namespace limbwise::gesture
