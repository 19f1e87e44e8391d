#include "limbwise/body/swing.hpp"

#include <algorithm>
#include <cmath>

namespace limbwise::body {

Eigen::Vector2d Swing::update(const SwingReading<double>& now) {
  const double resting = now.direction[2];
  if (!std::isfinite(now.direction[0] + now.direction[1] + resting)) return {NAN, NAN};
  const double slack = started_ ? now.slack : 0;
  sagittal_ = std::min(std::max(sagittal_, now.plane - slack), now.plane + slack);
  double angles[2];
  for (int i = 0; i < 2; ++i) {
    const double share = i ? 1 - sagittal_ : sagittal_;
    // Crossing the top makes a principal angle jump; what the output would jump is carried.
    const double jump = principal_[i] - now.principal[i];
    if (started_ && std::abs(jump) > 180 && resting + direction_[2] < 0) {
      carried_[i] += share * std::copysign(360, jump);
    }
    if (carried_[i] != 0 || circles_[i] != 0) settle(i, share, now);
    principal_[i] = now.principal[i];
    angles[i] = share * now.principal[i] + (1 - share) * now.secondary[i] + carried_[i];
  }
  started_ = true;
  std::copy_n(now.direction, 3, direction_);
  return {angles[0], angles[1]};
}

void Swing::settle(int angle, double share, const SwingReading<double>& now) {
  double& carried = carried_[angle];
  const double whole = 360 * std::round(carried / 360);
  if (now.direction[2] > 0 && share >= 0.5 && std::abs(carried - whole) < 90) {
    circles_[angle] = whole;
  }
  const double goal = share >= 0.5 ? whole : circles_[angle];
  const double travel =
      4 * kDegrees * (Eigen::Vector3d(now.direction) - Eigen::Vector3d(direction_)).norm();
  carried += std::clamp(goal - carried, -travel, travel);
}

}  // namespace limbwise::body
