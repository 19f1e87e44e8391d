// The bone-length solver: Gauss-Newton over a whole clip, on the articulated body of
// body/model.hpp, whose bones cannot change their lengths. It extends paper A's Eq. 1, which takes
// a joint's depth from its ray and its bone's length, to
//
//   minimise Σ frames Σ residuals Huber(residual / its deviation)
//
// with a file for each kind of residual in src/lift/residuals/. Each joins at most two neighbouring
// frames, so the normal equations are block-tridiagonal. All is in the first camera's axes.
// python/limbwise/reference/bone_solver.py is the same in plain NumPy.
#pragma once

#include <memory>

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/bone_lengths.hpp"

namespace limbwise::lift {

/// The kinds of residual, as bits.
enum Residual : unsigned {
  kReprojection = 1,
  kSmoothness = 2,
  kJointLimits = 4,
  kContact = 8,
  kFloor = 16,
  kAllResiduals = 31,
};

/// What holds the body up in one frame.
struct Support {
  /// Where each of the feet's joints is planted, or NaN.
  Eigen::Matrix<float, 3, kFootJoints, Eigen::DontAlign> anchors;
  float floor;  ///< Its height along `Problem::up`.
  /// A bit for each joint that is known well enough to be kept above the floor.
  std::uint32_t known;
};

/// An unbroken run of frames.
struct Problem {
  body::Times times;
  std::span<const Estimate>
      estimates;  ///< The network's, or several views' fused. They also give the rays.
  BodyLengths lengths;
  std::span<const Support> support = {};  ///< Empty while the floor is unknown.
  Eigen::Vector3d up = -Eigen::Vector3d::UnitY();
  unsigned residuals = kAllResiduals;  ///< The network's estimate always counts.

  Problem part(const body::Run& run) const;
};

struct Summary {
  /// From best to worst. After a failure, the poses are those of the last sound step.
  enum class Stop { kConverged, kIterationLimit, kNumericalFailure };
  Stop stop = Stop::kConverged;
  int iterations = 0;
  /// As sums of squared deviations: at the start, and before the last step.
  double initial_cost = 0, last_cost = 0;
  double last_move = 0;  ///< Metres by which the last step moved a joint, at most.

  /// Takes in the summary of other frames.
  void merge(const Summary& other);
};

/// Takes runs of up to `frames`, and allocates only when it is made.
class BoneSolver {
 public:
  explicit BoneSolver(std::size_t frames);
  BoneSolver(BoneSolver&&) noexcept;
  ~BoneSolver();

  /// Starts from `poses`, which have every joint, and writes the solution over them.
  Summary solve(const Problem& problem, int iterations, std::span<body::Pose> poses);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

/// The same in one call. Each thread keeps a few megabytes of working space for its next call.
Summary solve_run(const Problem& problem, int iterations, std::span<body::Pose> poses);

/// The same for a run of any length: in overlapping windows, on all threads, in bounded memory.
Summary solve_in_windows(const Problem& problem, int iterations, std::span<body::Pose> poses);

}  // namespace limbwise::lift
