#include "limbwise/body/camera.hpp"

#include <Eigen/LU>
#include <cmath>

namespace limbwise::body {

Eigen::Vector2d Lens::pixel(const Eigen::Vector2d& ray) const {
  const auto [k1, k2, p1, p2, k3] = distortion;
  const double x = ray.x(), y = ray.y(), r2 = ray.squaredNorm();
  const Eigen::Vector2d tangential(2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                                   2 * p2 * x * y + p1 * (r2 + 2 * y * y));
  return centre + focal.cwiseProduct(ray * (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) + tangential);
}

Eigen::Vector2d Lens::ray(const Eigen::Vector2d& target) const {
  Eigen::Vector2d found = (target - centre).cwiseQuotient(focal);
  if (distortion == std::array<double, 5>{}) return found;
  for (int step = 0; step < 20; ++step) {
    const Eigen::Vector2d here = pixel(found);
    if ((here - target).norm() < 1e-4) return found;
    constexpr double kStep = 1e-7;
    Eigen::Matrix2d jacobian;
    jacobian << pixel(found + Eigen::Vector2d(kStep, 0)) - here,
        pixel(found + Eigen::Vector2d(0, kStep)) - here;
    if (!(jacobian.determinant() > 0)) break;
    found += kStep * jacobian.inverse() * (target - here);
  }
  return Eigen::Vector2d::Constant(NAN);
}

}  // namespace limbwise::body
