#include "limbwise/face/mesh.hpp"

#include <Eigen/Eigenvalues>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::face {

Mesh make_mesh(std::span<const Vertex> vertices, std::span<const Triangle> triangles) {
  require(vertices.size() <= kMaxVertices, "the scan has over 20 million vertices");
  require(triangles.size() <= kMaxTriangles, "the scan has over 40 million triangles");
  Mesh mesh{{vertices.begin(), vertices.end()}, {}};
  std::vector<char> present(vertices.size());
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    present[i] = (mesh.vertices[i].array().abs() < 1e30).all();
    if (!present[i]) mesh.vertices[i].setConstant(NAN);
  }
  mesh.triangles.reserve(triangles.size());
  runtime::PeriodicCheckpoint checkpoints;
  for (const Triangle& given : triangles) {
    checkpoints.step();
    const auto [a, b, c] = given;  // Read once: the caller's other threads may be changing it.
    for (const int corner : {a, b, c}) {
      if (corner < 0 || corner >= std::ssize(vertices)) {
        throw InputError("a triangle names vertex " + std::to_string(corner) + ", but there are " +
                         std::to_string(vertices.size()) + ", counted from 0");
      }
    }
    if (a != b && b != c && a != c && present[a] && present[b] && present[c]) {
      mesh.triangles.push_back({a, b, c});
    }
  }
  return mesh;
}

Extent extent_of(const Mesh& mesh, const Eigen::Matrix3d& axes) {
  Vertex low, high;
  for (int axis = 0; axis < 3; ++axis) {
    runtime::checkpoint();
    std::vector<double> values;
    for (const Vertex& vertex : mesh.vertices) {
      if (!std::isnan(vertex[axis])) values.push_back(vertex.dot(axes.col(axis)));
    }
    require(values.size() >= 3, "the scan has fewer than three vertices that are not missing");
    low[axis] = quantile(values, 0.02);
    high[axis] = quantile(values, 0.98);
  }
  const double size = (high - low).norm();
  require(size > 1e-15, "the scan's vertices all lie in one place");
  return {axes * (low + high) / 2, size, axes};
}

Eigen::Matrix3d principal_axes(const Mesh& mesh) {
  const auto for_each_present = [&](auto visit) {
    runtime::checkpoint();
    for (const Vertex& vertex : mesh.vertices) {
      if (!std::isnan(vertex.x())) visit(vertex);
    }
  };
  Vertex mean = Vertex::Zero(), skew = Vertex::Zero();
  double count = 0;
  for_each_present([&](const Vertex& vertex) { mean += vertex, ++count; });
  mean /= std::max(count, 1.0);
  Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
  for_each_present([&](const Vertex& v) { scatter += (v - mean) * (v - mean).transpose(); });
  Eigen::Matrix3d axes = Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>(scatter).eigenvectors();
  for_each_present(
      [&](const Vertex& v) { skew += (axes.transpose() * (v - mean)).array().cube().matrix(); });
  // Each axis points to the longer tail. Across a face there is none, so that axis follows the
  // rest.
  for (int i = 0; i < 3; ++i) axes.col(i) *= skew[i] < 0 ? -1 : 1;
  int evenest;
  skew.cwiseAbs().minCoeff(&evenest);
  if (axes.determinant() < 0) axes.col(evenest) *= -1;
  return axes;
}

}  // namespace limbwise::face
