// A scan: vertices in any unit and place, with triangles or without.
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

namespace limbwise::face {

using Vertex = Eigen::Vector3d;
using Triangle = std::array<int, 3>;
/// A place or direction near the origin, where single precision is enough.
using Point = Eigen::Vector3f;

inline constexpr std::size_t kMaxVertices = 20'000'000;
inline constexpr std::size_t kMaxTriangles = 40'000'000;

/// With no triangles, a point cloud. A vertex that is NaN is missing.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<Triangle> triangles;
};

/// Checks a scan, and leaves out triangles that repeat a corner or have a missing one.
/// The vertices keep their numbers. All else in this part takes a mesh that was made here.
Mesh make_mesh(std::span<const Vertex> vertices, std::span<const Triangle> triangles);

/// The middle and the diagonal of the box that holds all but outlying vertices.
struct Extent {
  Vertex centre = Vertex::Zero();
  double size = 0;
  /// Columns: the directions of the box's edges.
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();

  Point shrink(const Vertex& vertex) const {
    return (axes.transpose() * (vertex - centre) * (1 / size)).cast<float>();
  }
};
Extent extent_of(const Mesh& mesh, const Eigen::Matrix3d& axes = Eigen::Matrix3d::Identity());

/// A right-handed frame that turns with the scan: what is computed in it cannot depend on pose.
Eigen::Matrix3d principal_axes(const Mesh& mesh);

}  // namespace limbwise::face
