#include "capture/src/lift/views/difference.hpp"

#include <Eigen/LU>

namespace limbwise::lift {

using Eigen::Matrix3d;
using Eigen::Vector3d;

std::optional<Sighting> sighting_at(const Station& station, double time) {
  const Track& track = *station.track;
  const double own = station.own_time(time);
  const std::optional<Estimate> now = track.at(own);
  if (!now) return std::nullopt;
  const auto before = track.at(own - kMovementStep / 2), after = track.at(own + kMovementStep / 2);
  const float scale = station.size * (before && after ? 1 : 2);
  return Sighting{station.placed(*now),
                  scale * station.rotation.cast<float>() *
                      (after.value_or(*now).joints - before.value_or(*now).joints)};
}

Difference::Difference(const Station& a, const Estimate& first, const Station& b,
                       const Estimate& second)
    : misses((first.joints - second.joints).leftCols<kUsed>().cast<double>()) {
  std::array<Matrix3d, kUsed> of_first;
  for (int j = 0; j < kUsed; ++j) {
    of_first[j] = joint_error(first, j, a.position).distrusted().covariance();
    information[j] =
        (of_first[j] + joint_error(second, j, b.position).distrusted().covariance()).inverse();
  }
  weights.setOnes();
  for (int round = 0; round < 2; ++round) {
    Matrix3d total = Matrix3d::Zero();
    Vector3d sum = Vector3d::Zero();
    for (int j = 0; j < kUsed; ++j) {
      total += weights[j] * information[j];
      sum += weights[j] * information[j] * misses.col(j);
    }
    common = total.inverse() * sum;
    for (int j = 0; j < kUsed; ++j) weights[j] = student_weight(squared(j, misses.col(j) - common));
  }
  const Matrix3d of_place = place_error(first, a.position).covariance();
  place_information = (of_place + place_error(second, b.position).covariance()).inverse();
  for (int j = 0; j < kUsed; ++j) {
    agreed.col(j) = first.joints.col(j).cast<double>() - of_place * (place_information * common) -
                    of_first[j] * (information[j] * (misses.col(j) - common));
  }
}

}  // namespace limbwise::lift
