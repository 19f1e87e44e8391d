// The bone-length solver. With each joint held on its ray, only its depth is unknown, as in
// paper A, Eq. 1. Gauss-Newton fits all depths of a clip at once, with a Huber loss, to
//
//   - constant link lengths, |depth_a ray_a - depth_b ray_b| = length,
//   - the network's depth of each link and of the pelvis, whose errors drift slowly,
//   - the network's velocity of the pelvis, and
//   - planted feet that stay where they are.
//
// Each term joins at most two neighbouring frames, so the normal equations are block-tridiagonal.
// python/limbwise/reference/bone_solver.py is the same in plain NumPy.
#pragma once

#include <memory>

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// Takes runs of up to `frames`, and allocates only when it is made.
class DepthSolver {
 public:
  DepthSolver(bool from_detector, std::size_t frames);
  DepthSolver(DepthSolver&&) noexcept;
  ~DepthSolver();

  /// Solves an unbroken run, starting from the estimates, and writes one pose for each.
  /// Returns the cost before the last step, as a sum of squared deviations.
  double solve(body::Times times, std::span<const Estimate> estimates,
               const body::LinkLengths& lengths, int iterations, std::span<body::Pose> poses);

 private:
  class Problem;
  std::unique_ptr<Problem> problem_;
};

/// The same in one call. Each thread keeps a few megabytes of working space for its next call.
double solve_run(body::Times times, std::span<const Estimate> estimates, bool from_detector,
                 const body::LinkLengths& lengths, int iterations, std::span<body::Pose> poses);

/// The same for a run of any length: in overlapping windows, on all threads, in bounded memory.
void solve_in_windows(body::Times times, std::span<const Estimate> estimates, bool from_detector,
                      const body::LinkLengths& lengths, int iterations,
                      std::span<body::Pose> poses);

}  // namespace limbwise::lift
