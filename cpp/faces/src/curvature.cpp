#include "limbwise/face/curvature.hpp"

#include "faces/src/quadrics.hpp"

namespace limbwise::face {

Curvature curvature(const Mesh& mesh, int rings) {
  const std::size_t count = mesh.vertices.size();
  Curvature result{std::vector<float>(count), std::vector<float>(count)};
  fit_vertex_quadrics(mesh, Neighbours(mesh), rings,
                      [&](int vertex, const Point&, const Quadric& quadric) {
                        result.mean[vertex] = mean_curvature(quadric);
                        result.gaussian[vertex] = gaussian_curvature(quadric);
                      });
  return result;
}

}  // namespace limbwise::face
