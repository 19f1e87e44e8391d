// One person in one frame, and how unlike two such are.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace limbwise::tracking {

/// x and y in pixels, then a confidence. The point is missing unless that is over 0.
using Point = Eigen::Vector3d;
/// The colour of each part of the body, NaN for one not seen. Empty if colours are not known.
using Appearance = std::vector<Eigen::Vector3d>;

class Detection {
 public:
  /// A point with a NaN, or a value past 1e15, is missing. `points_3d` is a detector's own.
  explicit Detection(std::vector<Point> points, std::vector<Eigen::Vector3d> points_3d = {},
                     Appearance appearance = {});

  const std::vector<Point>& points() const { return points_; }
  const std::vector<Eigen::Vector3d>& points_3d() const { return points_3d_; }
  const Appearance& appearance() const { return appearance_; }
  /// The diagonal of the box around the points, in pixels.
  double size() const { return size_; }

  /// Throws unless both have as many points, 3D points and parts.
  void require_like(const Detection& other) const;

 private:
  std::vector<Point> points_;
  std::vector<Eigen::Vector3d> points_3d_;
  Appearance appearance_;
  double size_;
};

/// Of two readings of one person. A point that either misses is missing, and the colours are `a`'s.
Detection mean_of(const Detection& a, const Detection& b);

/// The mean distance from `a`'s points, moved by `shift`, to `b`'s, in body sizes.
double pose_distance(const Detection& a, const Detection& b,
                     const Eigen::Vector2d& shift = Eigen::Vector2d::Zero());

/// Under 1 if someone who was `before`, heading on at `velocity`, can be `after` so much later.
double place_cost(const Detection& before, const Eigen::Vector2d& velocity, double seconds,
                  const Detection& after);

/// Whether most of `a`'s points are within the outline of `b`: one body read twice, or one hidden.
bool lies_on(const Detection& a, const Detection& b);

/// Looks further apart than this belong to different people.
inline constexpr double kSameAppearance = 1.1;

/// The root mean square difference over the parts that both show, if there are any.
std::optional<double> appearance_distance(const Appearance& a, const Appearance& b);

}  // namespace limbwise::tracking
