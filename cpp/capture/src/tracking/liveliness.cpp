#include "limbwise/tracking/liveliness.hpp"

#include <Eigen/Geometry>
#include <cmath>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::tracking {
namespace {

constexpr double kSure = 0.5;
/// Detections that are averaged. It is even, since a detector may read mirrored by turns.
constexpr double kAveraged = 4;
/// In body sizes: how much those averages waver on a still picture, and a small movement.
constexpr double kWavering = 0.007, kMovement = 0.018;
constexpr double kStill = 0.1;

}  // namespace

Liveliness::Liveliness(std::size_t points)
    : recent_(Eigen::Array2Xd::Zero(2, points)), sums_(Eigen::Array3Xd::Zero(3, points)) {}

void Liveliness::add(const Detection& detection) {
  const auto& points = detection.points();
  Eigen::Vector3d total = Eigen::Vector3d::Zero();
  for (const Point& point : points) {
    if (point.z() > 0) total += point.head<2>().homogeneous();
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].z() < kSure) continue;
    const double distance = (points[i].head<2>() - total.hnormalized()).norm() / detection.size();
    recent_.col(i) += Eigen::Array2d(1, distance);
    if (recent_(0, i) < kAveraged) continue;
    const double average = recent_(1, i) / kAveraged;
    sums_.col(i) += Eigen::Array3d(1, average, average * average);
    recent_.col(i).setZero();
  }
}

void Liveliness::merge(const Liveliness& other, double weight) { sums_ += weight * other.sums_; }

double Liveliness::value() const {
  std::vector<double> variances;
  for (const auto sum : sums_.colwise()) {
    if (sum[0] > 0) variances.push_back(sum[2] / sum[0] - std::pow(sum[1] / sum[0], 2));
  }
  const double spread =
      std::sqrt(std::max(quantile(variances, 0.85), 0.0));  // of the limb that moves
  return std::clamp((spread - kWavering) / (kMovement - kWavering), kStill, 1.0);
}

}  // namespace limbwise::tracking
