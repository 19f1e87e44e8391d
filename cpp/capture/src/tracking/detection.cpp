#include "limbwise/tracking/detection.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <numbers>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::tracking {

Detection::Detection(std::vector<Point> points, std::vector<Eigen::Vector3d> points_3d,
                     Appearance appearance)
    : points_(std::move(points)),
      points_3d_(std::move(points_3d)),
      appearance_(std::move(appearance)) {
  require(!points_.empty(), "a detection needs a point");
  require(points_3d_.empty() || points_3d_.size() == points_.size(),
          "each point needs a 3D point, or none does");
  Eigen::AlignedBox2d box;
  for (Point& point : points_) {
    if (!(point.array().abs() < 1e15).all()) point.setZero();
    if (point.z() > 0) box.extend(point.head<2>());
  }
  size_ = box.isEmpty() ? 1 : std::max(box.diagonal().norm(), 1.0);
}

void Detection::require_like(const Detection& other) const {
  require(points_.size() == other.points_.size() && points_3d_.size() == other.points_3d_.size() &&
              appearance_.size() == other.appearance_.size(),
          "detections differ in their number of points");
}

Detection mean_of(const Detection& a, const Detection& b) {
  a.require_like(b);
  std::vector<Point> points = a.points(), points_3d = a.points_3d();
  for (std::size_t j = 0; j < points.size(); ++j) {
    const bool is_in_both = points[j].z() > 0 && b.points()[j].z() > 0;
    points[j] = (points[j] + b.points()[j]) / 2;
    if (!is_in_both) points[j].z() = 0;
  }
  for (std::size_t j = 0; j < points_3d.size(); ++j)
    points_3d[j] = (points_3d[j] + b.points_3d()[j]) / 2;
  return Detection(std::move(points), std::move(points_3d), a.appearance());
}

double pose_distance(const Detection& a, const Detection& b, const Eigen::Vector2d& shift) {
  require(a.points().size() == b.points().size(), "detections differ in their number of points");
  Eigen::Vector2d centres_apart = Eigen::Vector2d::Zero();
  double points_apart = 0, weights = 0;
  for (std::size_t i = 0; i < a.points().size(); ++i) {
    const Point &own = a.points()[i], &other = b.points()[i];
    if (own.z() <= 0 || other.z() <= 0) continue;
    const double weight = own.z() * other.z();
    const Eigen::Vector2d gap = weight * (own.head<2>() + shift - other.head<2>());
    points_apart += gap.norm(), centres_apart += gap, weights += weight;
  }
  if (weights == 0) return INFINITY;
  // Half point by point and half centre to centre, since left and right may have flipped.
  const double mean = (points_apart + centres_apart.norm()) / (2 * weights);
  return mean / std::max(a.size(), b.size()) + 0.15 * std::abs(std::log(a.size() / b.size()));
}

double place_cost(const Detection& before, const Eigen::Vector2d& velocity, double seconds,
                  const Detection& after) {
  return pose_distance(before, after, seconds * velocity) / (0.16 + 0.7 * seconds);
}

bool lies_on(const Detection& a, const Detection& b) {
  constexpr double kFlesh = 0.05, kReach = 0.15, kCluster = 0.07;  // body sizes
  constexpr double kMostPoints = 0.75;
  // The outline is the convex hull as eight directions bound it, less what is far from any joint.
  using Extents = Eigen::Array<double, 8, 1>;
  static const Extents angles = Extents::LinSpaced(0, 7 * std::numbers::pi / 8);
  static const Extents cosines = angles.cos(), sines = angles.sin();
  const auto extents = [](const Point& point) -> Extents {
    return point.x() * cosines + point.y() * sines;
  };
  Extents low = Extents::Constant(INFINITY), high = -low;
  for (const Point& point : b.points()) {
    if (point.z() > 0) low = low.min(extents(point)), high = high.max(extents(point));
  }
  low -= kFlesh * b.size(), high += kFlesh * b.size();
  const auto in_hull = [&](const Point& point) {
    return point.z() > 0 && (extents(point) >= low && extents(point) <= high).all();
  };
  if (std::ranges::none_of(a.points(), in_hull)) return false;

  const auto count_near = [](const Point& point, const Detection& body, double sizes) {
    return std::ranges::count_if(body.points(), [&](const Point& other) {
      return other.z() > 0 && (other - point).head<2>().norm() <= sizes * body.size();
    });
  };
  double within = 0, all = 0;
  for (const Point& point : a.points()) {
    if (point.z() <= 0) continue;
    // The many points of a face or a hand count as one.
    const double weight = point.z() / count_near(point, a, kCluster);
    all += weight;
    if (in_hull(point) && count_near(point, b, kReach) > 0) within += weight;
  }
  return within > kMostPoints * all;
}

std::optional<double> appearance_distance(const Appearance& a, const Appearance& b) {
  double sum = 0;
  int parts = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    const double square = (a[i] - b[i]).squaredNorm();
    // One part far off is more often misplaced on the background than changed.
    if (!std::isnan(square)) sum += std::min(square, 6.0), ++parts;
  }
  if (parts == 0) return std::nullopt;
  return std::sqrt(sum / parts);
}

}  // namespace limbwise::tracking
