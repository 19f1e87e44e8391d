#pragma once

#include <Eigen/Core>
#include <array>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::body {

/// A pinhole with OpenCV's radial and tangential distortion.
struct Lens {
  Eigen::Vector2d focal{1, 1};
  Eigen::Vector2d centre{0, 0};
  std::array<double, 5> distortion{};  ///< k1, k2, p1, p2, k3

  /// The pixel of a ray (x/z, y/z).
  Eigen::Vector2d pixel(const Eigen::Vector2d& ray) const;
  /// The ray of a pixel; NaN where the distortion has no inverse.
  Eigen::Vector2d ray(const Eigen::Vector2d& pixel) const;
};

/// x_camera = rotation * x_world + translation.
struct Placement {
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  Eigen::Vector3d translation = Eigen::Vector3d::Zero();

  Pose to_world(const Pose& seen) const {
    return rotation.transpose() * (seen.colwise() - translation);
  }
};

}  // namespace limbwise::body
