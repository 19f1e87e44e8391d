#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::face {

/// Patches are fitted this many at a time, each in its own lane.
inline constexpr int kPatches = 8;

/// z = height + fx x + fy y + (fxx x² + 2 fxy x y + fyy y²) / 2.
enum QuadricTerm { kHeight, kFx, kFy, kFxx, kFxy, kFyy, kQuadricTerms };

struct QuadricJob {
  /// (point, axis, patch): offsets from each patch's origin, zero beyond its count.
  const float* offsets;
  int counts[kPatches];
  /// Two tangents and the normal.
  float frames[3][3][kPatches];
  /// Whether far points count for less, as under a Gaussian.
  bool tapered;
  /// The result: NaN where the points do not fix a quadric.
  float terms[kQuadricTerms][kPatches];
};

LIMBWISE_KERNEL(void fit_quadrics(QuadricJob&))

}  // namespace limbwise::face
