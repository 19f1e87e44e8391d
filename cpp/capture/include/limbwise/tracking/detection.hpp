// One person in one frame, and how unlike two such are.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <vector>

namespace limbwise::tracking {

/// x and y in pixels, then a confidence. The point is missing unless that is over 0.
using Point = Eigen::Vector3d;
/// The colour of each part of the body, NaN for one not seen. Empty if colours are not known.
using Look = std::vector<Eigen::Vector3d>;

class Detection {
 public:
  /// A point with a NaN, or a value past 1e15, is missing. `guess` is a detector's own 3D, if any.
  explicit Detection(std::vector<Point> points, std::vector<Eigen::Vector3d> guess = {},
                     Look look = {});

  const std::vector<Point>& points() const { return points_; }
  const std::vector<Eigen::Vector3d>& guess() const { return guess_; }
  const Look& look() const { return look_; }
  /// The diagonal of the box around the points, in pixels.
  double size() const { return size_; }

  /// Throws unless both have as many points, guesses and parts.
  void require_like(const Detection& other) const;

 private:
  std::vector<Point> points_;
  std::vector<Eigen::Vector3d> guess_;
  Look look_;
  double size_;
};

/// The mean distance from `a`'s points, moved by `shift`, to `b`'s, in body sizes.
double pose_distance(const Detection& a, const Detection& b,
                     const Eigen::Vector2d& shift = Eigen::Vector2d::Zero());

/// How unlike two looks are over the parts that both show, unless those are too few.
std::optional<double> look_distance(const Look& a, const Look& b, int least_parts = 1);

}  // namespace limbwise::tracking
