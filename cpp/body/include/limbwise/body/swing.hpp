// A limb's direction as flexion and abduction, continuous over the whole sphere.
//
// No fixed pair of angles can do that: an arm overhead is at 180 degrees of flexion if it rose in
// front, and of abduction if it rose at the side. So this blends the two Cardan orders by the plane
// that the limb is in, and near the top keeps the blend that it came with.
#pragma once

#include <Eigen/Core>

namespace limbwise::body {

class Swing {
 public:
  /// Seen along the resting limb, the squared cosines from the sagittal plane between which the
  /// orders blend. By default that is from 60 to 30 degrees.
  Swing(double frontal_below = 0.25, double sagittal_above = 0.75)
      : frontal_below_(frontal_below), sagittal_above_(sagittal_above) {}

  /// `direction` is a unit vector: forward, outward, and along the limb at rest.
  /// Returns flexion and abduction in degrees. Full circles add up.
  Eigen::Vector2d update(const Eigen::Vector3d& direction);

 private:
  double frontal_below_, sagittal_above_;
  bool started_ = false;
  Eigen::Vector3d direction_{0, 0, 1};
  /// Each angle as the first of its Cardan order, within 180 degrees.
  Eigen::Array2d principal_{0, 0};
  double sagittal_ = 1;  // The share of the order that takes flexion first.
  Eigen::Array2d carried_{0, 0}, circles_{0, 0};
};

/// 0 up to `low`, 1 from `high`, and smooth between.
inline double smoothstep(double value, double low, double high) {
  const double x = value <= low ? 0 : value >= high ? 1 : (value - low) / (high - low);
  return x * x * (3 - 2 * x);
}

inline constexpr double kDegrees = 57.29577951308232;

}  // namespace limbwise::body
