// Paper C, Algorithm 3's second phase: curvature from the derivatives of the surface's height f.
//   H = -((1 + fx²) fyy - 2 fx fy fxy + (1 + fy²) fxx) / 2 (1 + fx² + fy²)^1.5
//   K = (fxx fyy - fxy²) / (1 + fx² + fy²)²
#pragma once

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

/// For each vertex, in the inverse of the scan's unit; NaN where too little surrounds it.
/// A sphere's mean curvature is 1 / radius if its triangles run anticlockwise from outside.
struct Curvature {
  std::vector<float> mean, gaussian;
};

/// f is fitted to the vertices within `rings` edges. More rings bear more noise and blur more.
Curvature curvature(const Mesh& mesh, int rings = 2);

}  // namespace limbwise::face
