// Holding a character's planted feet still, which animators call footskate cleanup.
//
// A foot lies flat while both of its ends are planted, and otherwise rolls about the one that is.
// Each correction eases out on either side of the frames that need it, and the pelvis gives way
// where a leg would be too short. Lengths are those of the character at the person's size.
#pragma once

#include <array>

#include "formats/src/footing.hpp"

namespace limbwise::formats {

struct LegShape {
  double thigh, shank;
  double ankle_height;        ///< Above the sole.
  Eigen::Vector3d heel, toe;  ///< From the ankle of a flat foot that points along +Z.
  double toe_length, half_width;

  double length() const { return thigh + shank; }
};

struct LegTrack {
  LegShape shape;
  std::vector<Eigen::Vector3d> hips;
  std::vector<FootPose> feet;
  std::vector<Support> supports;
  std::vector<double> toe_bends;  ///< Upwards, in radians. `lock_feet` fills them in.
};

/// Moves the feet, and both hips alike.
void lock_feet(body::Times times, std::array<LegTrack, 2>& legs);

/// Two-bone inverse kinematics: the turns of a thigh and a shank that hang along -Y at rest.
/// The knee bends backwards about an axis as near to `left` as can be.
std::array<Eigen::Quaterniond, 2> reach(const LegShape& shape, const Eigen::Vector3d& hip_to_ankle,
                                        const Eigen::Vector3d& left);

/// The least turn between two unit vectors. It is none if they are opposite.
inline Eigen::Quaterniond turn_between(const Eigen::Vector3d& from, const Eigen::Vector3d& to) {
  const Eigen::Vector3d axis = from.cross(to);
  return Eigen::Quaterniond(1 + 1e-12 + from.dot(to), axis.x(), axis.y(), axis.z()).normalized();
}

}  // namespace limbwise::formats
