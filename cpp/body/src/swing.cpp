#include "limbwise/body/swing.hpp"

#include <algorithm>
#include <cmath>

namespace limbwise::body {

Eigen::Vector2d Swing::update(const Eigen::Vector3d& direction) {
  if (!direction.allFinite()) return Eigen::Vector2d::Constant(NAN);
  const double forward = direction.x(), outward = direction.y(), resting = direction.z();
  const Eigen::Array2d principal =
      kDegrees * Eigen::Array2d(std::atan2(forward, resting), std::atan2(outward, resting));
  const Eigen::Array2d secondary = kDegrees * direction.head<2>().array().min(1.0).max(-1.0).asin();

  // Near the sagittal or frontal plane, that plane's order alone applies.
  const double level = forward * forward + outward * outward;
  const double plane =
      level > 0 ? smoothstep(forward * forward / level, frontal_below_, sagittal_above_) : 1;
  const double slack = started_ ? smoothstep(-resting, 0.15, 0.75) : 0;
  sagittal_ = std::clamp(sagittal_, plane - slack, plane + slack);
  const Eigen::Array2d share(sagittal_, 1 - sagittal_);

  for (int i = 0; started_ && i < 2; ++i) {
    // Crossing the top makes a principal angle jump; what the output would jump is carried.
    const double jump = principal_[i] - principal[i];
    if (std::abs(jump) > 180 && resting + direction_.z() < 0) {
      carried_[i] += share[i] * std::copysign(360, jump);
    }
    // It counts as a circle if the limb comes down in the same plane; else it fades on the way.
    const double whole = 360 * std::round(carried_[i] / 360);
    if (resting > 0 && share[i] >= 0.5 && std::abs(carried_[i] - whole) < 90) circles_[i] = whole;
    const double goal = share[i] >= 0.5 ? whole : circles_[i];
    const double travel = 4 * kDegrees * (direction - direction_).norm();
    carried_[i] += std::clamp(goal - carried_[i], -travel, travel);
  }
  started_ = true;
  direction_ = direction;
  principal_ = principal;
  return share * principal + (1 - share) * secondary + carried_;
}

}  // namespace limbwise::body
