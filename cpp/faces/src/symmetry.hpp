// The paper's yaw correction: turn the plane until the nose's two sides agree.
#pragma once

#include "faces/src/sampled_surface.hpp"

namespace limbwise::face {

struct SymmetryPlane {
  Point point, normal;
  /// Root mean square distance from the mirror image, or NaN if too little of it was scanned.
  float asymmetry = NAN;
};

/// `start` passes near the nose tip, at its `point`. The skin is in millimetres.
SymmetryPlane refine_symmetry_plane(const SampledSurface& surface, SymmetryPlane start);

}  // namespace limbwise::face
