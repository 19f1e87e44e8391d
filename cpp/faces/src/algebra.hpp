// The small pieces of statistics and linear algebra that this part's files share.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "limbwise/face/mesh.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::face {

template <class T>
T square(T value) {
  return value * value;
}

/// A Gaussian's standard deviation over the median of its absolute values.
inline constexpr float kMedianToDeviation = 1.4826f;

/// The plane nearest to some points. Its normal has either sign.
struct PlaneFit {
  Point centre, normal;
  /// Root mean square distance of the points from the centre.
  float radius;
};
PlaneFit fit_plane(std::span<const Point> points);

/// Rows: two tangents, then the unit normal, right-handed.
Eigen::Matrix3f tangent_frame(const Point& normal);

/// Minimises xᵀAx / 2 - bᵀx, where the last unknowns lie between `lower` and `upper`.
/// `matrix` holds the upper triangle of a positive definite A by rows, and is spoilt; `values`
/// holds b, and then x.
void minimise_quadratic(std::span<double> matrix, std::span<double> values,
                        std::span<const double> lower = {}, std::span<const double> upper = {});

}  // namespace limbwise::face
