// One estimate a frame from several views'. Each link of the body is their robust weighted mean,
//   link = Σ K_v link_v,  K_v = (Σ W)⁻¹ W_v
// where W_v trusts a view across its ray far more than along it. Views that stand close together
// make the same errors, so with S_v the root of a view's covariance and ρ their correlation,
//   covariance = Σ Σ ρ_vw K_v S_v (K_w S_w)ᵀ
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

/// What one view says about one frame.
struct Vote {
  Estimate estimate;         ///< In the rig's axes.
  Eigen::Vector3d position;  ///< Of its camera.
  double turn_spread;        ///< How well that is placed.
  /// Up to 1. It fades as a view gains or loses the person, so that the body does not jump.
  double presence;
};

/// Takes up to `kMaxViews`. The spreads are along and across the line of sight from the origin.
Estimate fuse(std::span<const Vote> votes);

}  // namespace limbwise::lift
