// Symmetric positive definite systems in which each frame's unknowns meet only the next frame's.
// The cost is linear in frames.
// The block Thomas algorithm, with diagonal blocks A and off-diagonal blocks B:
//   A[t + 1] -= B[t]ᵀ A[t]⁻¹ B[t], then back substitution
#pragma once

#include <span>

namespace limbwise::lift {

inline constexpr int kBlock = 32;

/// One frame's equations: their coefficients on this frame and the next, and right-hand sides.
struct alignas(64) BandFrame {
  float own[kBlock][kBlock];  ///< Symmetric; only the upper triangle counts.
  float next[kBlock][kBlock];
  float rhs[kBlock];
};

/// Block elimination. It overwrites the system, and leaves the solution in `rhs`.
void solve_band(std::span<BandFrame> frames);

}  // namespace limbwise::lift
