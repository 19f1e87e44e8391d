// The surface around a vertex as a height over its tangent plane, to second order.
#pragma once

#include "faces/src/neighbours.hpp"
#include "faces/src/quadric_kernel.hpp"

namespace limbwise::face {

/// Indexed by `QuadricTerm`; NaN where the points do not fix one.
using Quadric = std::array<float, kQuadricTerms>;

/// Calls `use(vertex, normal, quadric)` for each vertex, from several threads.
void fit_vertex_quadrics(const Mesh& mesh, const Neighbours& neighbours, int rings,
                         const std::function<void(int, const Point&, const Quadric&)>& use);

/// The height z over (x, y) that is nearest to the points.
Quadric fit_quadric(std::span<const Point> points);
float height_at(const Quadric& quadric, float x, float y);

/// Positive where the surface bulges towards +z.
float mean_curvature(const Quadric& quadric);
float gaussian_curvature(const Quadric& quadric);

}  // namespace limbwise::face
