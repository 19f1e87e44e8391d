#include "faces/src/algebra.hpp"

#include "faces/src/fit_kernel.hpp"

namespace limbwise::face {

PlaneFit fit_plane(std::span<const Point> points) {
  Point centre = Point::Zero();
  for (const Point& point : points) centre += point;
  centre /= static_cast<float>(points.size());
  Point x = Point::Zero(), y = x, z = x;
  for (const Point& point : points) {
    const Point offset = point - centre;
    x += offset.x() * offset, y += offset.y() * offset, z += offset.z() * offset;
  }
  const float spread = x.x() + y.y() + z.z();
  if (!(spread > 0)) return {centre, Point::UnitZ(), 0};
  x /= spread, y /= spread, z /= spread;
  // Powers of the scatter's adjugate tend to the normal, in under half the time of Eigen's solver.
  Eigen::Matrix3f power;
  power.col(0) = y.cross(z), power.col(1) = z.cross(x), power.col(2) = x.cross(y);
  const float radius = std::sqrt(spread / points.size());
  if (!(power.trace() > 1e-7f)) return {centre, Point::UnitZ(), radius};
  power /= power.trace();
  for (int i = 0; i < 2; ++i) power = (power * power).eval();
  int largest;
  power.diagonal().maxCoeff(&largest);
  return {centre, power.col(largest).normalized(), radius};
}

Eigen::Matrix3f tangent_frame(const Point& normal) {
  const Point helper = std::abs(normal.x()) < 0.7f ? Point::UnitX() : Point::UnitY();
  const Point across = helper.cross(normal).normalized();
  Eigen::Matrix3f frame;
  frame.row(0) = across, frame.row(1) = normal.cross(across), frame.row(2) = normal;
  return frame;
}

void minimise_quadratic(std::span<double> matrix, std::span<double> values,
                        std::span<const double> lower, std::span<const double> upper) {
  const long size = std::ssize(values), bounded = std::ssize(lower), free = size - bounded;
  const auto row = [&](long i) { return matrix.data() + i * size; };
  LIMBWISE_DISPATCH(eliminate)(matrix.data(), values.data(), size, free);
  // With the free unknowns eliminated, coordinate descent on the rest is cheap and keeps bounds.
  std::vector<double> rest(bounded);
  for (long i = free; i < size; ++i) {
    for (long j = free; j < i; ++j) row(i)[j] = row(j)[i];
  }
  for (int sweep = 0; sweep < 30 && bounded > 0; ++sweep) {
    for (long k = 0; k < bounded; ++k) {
      const double* column = row(free + k);
      const double wanted = rest[k] + values[free + k] / column[free + k];
      const double change = std::clamp(wanted, lower[k], upper[k]) - rest[k];
      if (change == 0) continue;
      rest[k] += change;
      for (long j = free; j < size; ++j) values[j] -= change * column[j];
    }
  }
  std::copy(rest.begin(), rest.end(), values.begin() + free);
  for (long k = free - 1; k >= 0; --k) {
    double sum = values[k];
    for (long j = k + 1; j < size; ++j) sum -= row(k)[j] * values[j];
    values[k] = sum / row(k)[k];
  }
}

}  // namespace limbwise::face
