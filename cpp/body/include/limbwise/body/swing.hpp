// A limb's direction as flexion and abduction, continuous over the whole sphere.
//
// No fixed pair of angles can do that: an arm overhead is at 180 degrees of flexion if it rose in
// front, and of abduction if it rose at the side. So this blends the two Cardan orders by the plane
// that the limb is in, and near the top keeps the blend that it came with.
#pragma once

#include <Eigen/Core>

#include "limbwise/body/angle_readings.hpp"

namespace limbwise::body {

class Swing {
 public:
  /// Returns flexion and abduction in degrees. Full circles add up.
  Eigen::Vector2d update(const SwingReading<double>& now);

 private:
  /// What is carried counts as a circle if the limb comes down in the same plane; else it fades.
  void settle(int angle, double share, const SwingReading<double>& now);

  bool started_ = false;
  double direction_[3] = {}, principal_[2] = {};  // Of the last reading.
  double sagittal_ = 1;  // The share of the order that takes flexion first.
  double carried_[2] = {}, circles_[2] = {};
};

/// 0 up to `low`, 1 from `high`, and smooth between.
inline double smoothstep(double value, double low, double high) {
  const double x = value <= low ? 0 : value >= high ? 1 : (value - low) / (high - low);
  return x * x * (3 - 2 * x);
}

inline constexpr double kDegrees = 57.29577951308232;

}  // namespace limbwise::body
