#include "limbwise/formats/cardan.hpp"

#include <Eigen/Geometry>
#include <cmath>

#include "limbwise/body/swing.hpp"

namespace limbwise::formats {
namespace {

using Eigen::Array3d;
using Eigen::Matrix3d;

constexpr AxisOrder kOrders[] = {{2, 0, 1}, {2, 1, 0}, {1, 0, 2}, {1, 2, 0}, {0, 1, 2}, {0, 2, 1}};
constexpr double kNearLock = 0.87;  // the sine of the middle angle

/// Single precision is good to 0.00002 degrees, and twice as fast.
double degrees_of(double sine, double cosine) {
  return body::kDegrees * std::atan2(static_cast<float>(sine), static_cast<float>(cosine));
}

Array3d nearest(const Array3d& angles, const Array3d& to) {
  const Array3d apart = to - angles;
  return apart.abs().maxCoeff() < 180 ? angles : Array3d(angles + 360 * (apart / 360).round());
}

double distance(const Array3d& a, const Array3d& b) { return (a - b).abs().sum(); }

Matrix3d matrix_of(const Quaternion& rotation) {
  return Eigen::Quaterniond(rotation.cast<double>().normalized()).toRotationMatrix();
}

}  // namespace

Eigen::Vector3d Cardan::update(const Matrix3d& rotation) {
  if (std::isnan(rotation.sum())) return Eigen::Vector3d::Constant(NAN);
  const auto [i, j, k] = order_;
  const double sign = j == (i + 1) % 3 ? 1 : -1;
  const double ii = rotation(i, i), ij = rotation(i, j), cosine = std::sqrt(ii * ii + ij * ij);
  Array3d usual(0, degrees_of(sign * rotation(i, k), cosine), 0);
  if (cosine > 1e-9) {
    usual[0] = degrees_of(-sign * rotation(j, k), rotation(k, k));
    usual[2] = degrees_of(-sign * ij, ii);
  } else {
    usual[2] = last_[2];
    usual[0] = degrees_of(sign * rotation(k, j), rotation(j, j)) -
               std::copysign(1, rotation(i, k)) * last_[2];
  }
  Array3d chosen = nearest(usual, last_);
  // The other set lies at least 360 degrees from the usual one.
  if (distance(chosen, last_) > 180) {
    const Array3d flipped(usual[0] + 180, 180 - usual[1], usual[2] + 180);
    const Array3d other = nearest(flipped, last_);
    const bool is_home = homing_ && std::abs(usual[1]) < 45 && std::abs(usual[0]) < 45;
    if (is_home) {
      chosen = usual + Array3d(360 * std::trunc(last_[0] / 360), 0, 0);
    } else if (distance(other, last_) < distance(chosen, last_) && (started_ || homing_)) {
      chosen = other;
    }
  }
  started_ = true;
  last_ = chosen;
  return chosen;
}

CardanCurves cardan_curves(std::span<const Quaternion> rotations) {
  Matrix3d largest = Matrix3d::Zero();
  for (const Quaternion& q : rotations) largest = largest.cwiseMax(matrix_of(q).cwiseAbs());
  const auto lock = [&](const AxisOrder& order) { return largest(order[0], order[2]); };
  CardanCurves curves{kOrders[0], {}};
  for (const AxisOrder& order : kOrders) {
    if (lock(kOrders[0]) > kNearLock && lock(order) < lock(curves.order)) curves.order = order;
  }
  Cardan cardan(curves.order);
  curves.angles.reserve(rotations.size());
  for (const Quaternion& q : rotations) curves.angles.push_back(cardan.update(matrix_of(q)));
  return curves;
}

}  // namespace limbwise::formats
