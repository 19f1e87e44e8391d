// The paper's yaw correction: turn the plane until the nose's two sides agree.
#pragma once

#include "faces/src/skin.hpp"

namespace limbwise::face {

struct Mirror {
  Point point, normal;
  /// Root mean square distance from the mirror image, or NaN if too little of it was scanned.
  float asymmetry = NAN;
};

/// `start` passes near the nose tip, at its `point`. The skin is in millimetres.
Mirror refine_mirror(const Skin& skin, Mirror start);

}  // namespace limbwise::face
