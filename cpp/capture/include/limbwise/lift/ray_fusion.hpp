// Reprojection: moves each estimated joint across the line of sight, towards its keypoint, since
// the network slightly blurs fast movement. The move is a Gauss-Markov process's posterior mean,
//   move[t + 1] = exp(-Δt / τ) move[t] + noise,  keypoint - joint = move + jitter
// in which outliers count little.
#pragma once

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// Frame-to-frame noise of the keypoints in metres, from the median of third differences.
double keypoint_jitter(body::Times times, std::span<const Observation> rays,
                       std::span<const Estimate> estimates);

/// Takes runs of up to `frames`, and allocates only when it is made.
class RayFusion {
 public:
  RayFusion(bool from_detector, std::size_t frames);

  /// Changes `joints` and `ray_spread` of each estimate.
  void fuse(body::Times times, std::span<const Observation> rays, double jitter,
            std::span<Estimate> estimates);

 private:
  using Offsets = Eigen::Array<float, body::kJoints, 2>;

  void smooth(body::Times times, double time_constant, std::span<Offsets> values);

  bool from_detector_;
  std::vector<Offsets> offsets_, lasting_;
  std::vector<JointValues> weights_, carry_;
};

}  // namespace limbwise::lift
