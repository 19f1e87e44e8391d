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

struct Candidate {
  double doubt;   ///< The logarithm of `unexplained`, and an allowance for luck in a short overlap.
  double offset;  ///< To add to b's clock to give a's.
  bool is_mirrored;  ///< With b as a mirror would show it.

  auto operator<=>(const Candidate&) const = default;
};

/// Up to `most` and a few mirrored ones, the likeliest first.
std::vector<Candidate> likely_offsets(const Track& a, const Track& b, std::size_t most);

}  // namespace limbwise::lift
