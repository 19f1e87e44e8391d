// A movement of the skeleton of rotation_solver.hpp, as keyframes for somebody else's humanoid rig.
//
// Each bone turns as its source does, once its own rest pose has been brought to the source's T.
// The pelvis's path is scaled by the length of the legs. Planted feet are locked to the floor on
// which the character stands at rest, and the legs reach them by two-bone inverse kinematics.
#pragma once

#include <Eigen/Geometry>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "limbwise/body/timeline.hpp"
#include "limbwise/formats/animation.hpp"
#include "limbwise/formats/rotation_solver.hpp"

namespace limbwise::formats {

/// A node of a scene at rest: scaled, turned and then moved, in its parent's axes.
struct SceneNode {
  std::string name;
  int parent;  ///< An earlier node, or -1.
  Eigen::Vector3d translation;
  Eigen::Quaterniond rotation;
  Eigen::Vector3d scale;
};

/// Which nodes are which bones. They need not hang on each other. Left comes before right.
struct Humanoid {
  int hips;
  std::vector<int> spine, neck;                     ///< From below; any number.
  int head;                                         ///< Or -1, as for a collarbone and for toes.
  std::array<std::array<int, kLimbBones>, 2> arms;  ///< Collarbone, upper arm, forearm, hand.
  std::array<std::array<int, kLimbBones>, 2> legs;  ///< Thigh, shank, foot, toes.
  std::vector<int> loose;  ///< Nodes that hang on none of these, and follow the nearest.
};

/// A `BoneAnimation` that is kept elsewhere. Each span has every frame, or none.
struct SourceBone {
  Eigen::Vector3d offset;
  std::span<const Eigen::Vector3d> translations;
  std::span<const Quaternion> rotations;
};
/// Without the bones that were never known.
using SourceSkeleton = std::array<std::optional<SourceBone>, kBones>;

/// Whether the left heel, right heel, left toe and right toe are planted.
using FootContacts = std::array<bool, 4>;

/// In the parent's axes. A node that stays in its place there has no translations.
struct NodeKeys {
  int node;
  std::vector<Eigen::Vector3f> translations;
  std::vector<Quaternion> rotations;
};

struct Character;

class Retargeter {
 public:
  /// Throws unless the bones form a body that stands upright, and that can turn without shearing.
  Retargeter(std::span<const SceneNode> nodes, const Humanoid& humanoid);

  /// How many nodes get keys.
  std::size_t bone_count() const;

  /// With no `contacts`, a foot is planted while it is still.
  std::vector<NodeKeys> keys(body::Times times, const SourceSkeleton& source,
                             std::span<const FootContacts> contacts) const;

 private:
  std::shared_ptr<const Character> character_;
};

}  // namespace limbwise::formats
