// Which offsets between two clocks make a person move alike in both views.
//
// Each view knows which way is up, so the two differ by a turn about it. With each joint's level
// velocity as a complex number z and its rise as y, the best turn leaves
//   unexplained(offset) = 1 - 2 (|Σ conj(z_a) z_b| + Σ y_a y_b) / Σ (|v_a|² + |v_b|²)
// of the movement. The sums are cross-correlations, so Fourier transforms give all offsets at once.
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

/// Seconds for which two views must show the person at the same time.
inline constexpr double kShortestOverlap = 0.8;

/// How unlikely a match is, lowest first: its logarithm of the share of the movement that it leaves
/// unexplained, and an allowance for luck over a short overlap.
double doubt_of(double unexplained, double seconds);

/// Up to `most` offsets to add to b's clock to give a's, the likeliest first.
std::vector<double> likely_offsets(const Track& a, const Track& b, std::size_t most);

}  // namespace limbwise::lift
