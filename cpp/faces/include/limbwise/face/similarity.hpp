// A rotation, a change of size and a shift.
#pragma once

#include <Eigen/Geometry>

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

template <class Scalar>
struct Similarity {
  using Vector = Eigen::Matrix<Scalar, 3, 1>;
  using Matrix = Eigen::Matrix<Scalar, 3, 3>;

  Matrix rotation = Matrix::Identity();
  Scalar scale = 1;
  Vector shift = Vector::Zero();

  Vector operator()(const Vector& point) const { return scale * (rotation * point) + shift; }

  Similarity inverse() const {
    return {rotation.transpose(), 1 / scale, -(rotation.transpose() * shift) / scale};
  }
  /// First `inner`, then this.
  Similarity after(const Similarity& inner) const {
    return {rotation * inner.rotation, scale * inner.scale, (*this)(inner.shift)};
  }
  template <class Other>
  Similarity<Other> cast() const {
    return {rotation.template cast<Other>(), static_cast<Other>(scale),
            shift.template cast<Other>()};
  }
};

/// A small similarity's unknowns: a rotation vector, a shift and the logarithm of a scale.
inline constexpr int kPoseTerms = 7;

inline Similarity<float> pose_step(const double* step) {
  const Point turn = Vertex(step).cast<float>();
  return {Eigen::AngleAxisf(turn.norm(), turn.normalized()).toRotationMatrix(),
          static_cast<float>(std::exp(step[6])), Vertex(step + 3).cast<float>()};
}

/// The derivatives of `direction · pose_step(step)(place)` where the step is zero.
inline void pose_derivatives(const Point& place, const Point& direction, float* row) {
  Point::Map(row) = place.cross(direction);
  Point::Map(row + 3) = direction;
  row[6] = place.dot(direction);
}

/// The derivatives of `direction ·` the mirror image of `place`, for a mirror in z = 0, by its
/// normal's tilt towards x and towards y, and by its shift along z.
inline Point mirror_derivatives(const Point& place, const Point& direction) {
  return 2 * Point(-place.x() * direction.z() - place.z() * direction.x(),
                   -place.y() * direction.z() - place.z() * direction.y(), direction.z());
}

}  // namespace limbwise::face
