// Takes jitter out of each joint's path with a reweighted Whittaker smoother:
//   minimise Σ (path - measured)² + λₜ acceleration²
// λ falls where the joint really accelerates, so still limbs are still and kicks keep their peak.
#pragma once

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// Takes runs of up to `frames`, and allocates only when it is made.
class PathSmoother {
 public:
  explicit PathSmoother(std::size_t frames) : rows_(frames) {}

  /// `jitter` is the keypoints' noise in metres. Changes `joints` of each estimate.
  void smooth(body::Times times, double jitter, std::span<Estimate> estimates);

 private:
  /// A value for each joint's ray x, ray y and depth.
  using Lanes = Eigen::Array<float, body::kJoints, 3>;

  /// One frame's equation in a symmetric band of five, and the unknown that it is solved for.
  struct Row {
    Lanes diagonal, next, after_next, value;
  };
  void solve(std::size_t count);

  std::vector<Row> rows_;
};

}  // namespace limbwise::lift
