// Working out a file's units, up axis, handedness and floor from the body in it.
#pragma once

#include <optional>
#include <span>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::formats {

struct Hints {
  /// Metres in a unit, and the upward axis, where the user says so.
  std::optional<double> unit;
  std::optional<Eigen::Vector3d> up;
  /// The same as the file or its format suggests. The body may overrule them.
  std::optional<double> stated_unit;
  std::optional<Eigen::Vector3d> likely_up;
  /// The person's height, to which a file without units is scaled.
  std::optional<double> height;
};

/// world = matrix * point + (0, lift, 0)
struct WorldTransform {
  Eigen::Matrix3d matrix;
  double floor_offset;
  /// The height that the body was scaled to, if nothing else gave the unit.
  std::optional<double> assumed_height;
  void apply(std::span<double> points) const;
};

/// Throws if no frame has a limb or the trunk, or if the up axis cannot be told.
WorldTransform find_world_transform(std::span<const body::Pose> poses, const Hints& hints);

/// False if the head's top is no such thing: a rig's last point may be a nose, or the head again.
bool has_crown(std::span<const body::Pose> poses);

/// How many leading frames belong to a calibration pose that the movement does not start from.
/// The poses are in metres, `step` seconds apart.
std::size_t rest_frames(std::span<const body::Pose> poses, double step);

}  // namespace limbwise::formats
