// Rotations as three angles about moving axes, in curves without jumps.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

#include "limbwise/formats/animation.hpp"

namespace limbwise::formats {

/// Axes, the outermost first: {2, 0, 1} is Rz Rx Ry.
using AxisOrder = std::array<int, 3>;

class Cardan {
 public:
  /// Two sets of angles give each rotation, and a pass near gimbal lock may lead on to the other.
  /// If `homing`, the curves jump back to the usual set once the rotation is small again.
  explicit Cardan(AxisOrder order, bool homing = false) : order_(order), homing_(homing) {}

  /// Degrees, nearest to those of the rotation before. NaN for a rotation that is NaN.
  Eigen::Vector3d update(const Eigen::Matrix3d& rotation);

 private:
  AxisOrder order_;
  bool homing_;
  Eigen::Array3d last_ = Eigen::Array3d::Zero();
  bool started_ = false;
};

struct CardanCurves {
  AxisOrder order;
  std::vector<Eigen::Vector3d> angles;
};

/// In the order Z, X, Y, unless that comes near gimbal lock and another stays further from it.
CardanCurves cardan_curves(std::span<const Quaternion> rotations);

}  // namespace limbwise::formats
