// What the solver's residuals are given, and the normal equations that they add to.
#pragma once

#include <bit>

#include "limbwise/body/forward_kinematics.hpp"
#include "limbwise/lift/block_tridiagonal.hpp"
#include "limbwise/lift/bone_solver.hpp"

namespace limbwise::lift {

using body::JacobianRow;
static_assert(body::kCoordinates == kBlock);

/// Seconds for which errors across the line of sight last. Closer frames share one measurement.
inline constexpr double kErrorTimeConstant = 0.11;

/// One frame, at the present step.
struct Frame {
  const Problem& problem;
  std::size_t index;
  const body::Posture& posture;
  const Estimate& estimate;
  body::Pose estimated;
  Eigen::Vector3d aim;  ///< Towards the estimated pelvis.
  double step;          ///< Seconds since the frame before; 0 for the first.
  double share;         ///< How much of an independent measurement it is.

  const body::Pose& pose() const { return posture.pose(); }
  /// For a joint, a point on the body or a link.
  JacobianRow derivative(const auto& of, const Eigen::Vector3d& direction) const {
    JacobianRow row;
    posture.add_derivative(of, direction, row);
    return row;
  }
  JacobianRow pelvis_derivative(const Eigen::Vector3d& direction) const {
    JacobianRow row;
    row.values.head<3>() = direction.cast<float>();
    row.used = 7;
    return row;
  }
};

/// One number of one frame, kept for a residual that also needs the next frame's.
struct Term {
  JacobianRow row;
  double value;
};

/// Jᵀ W J x = -Jᵀ W r, for the present frame and the one before it.
class NormalEquations {
 public:
  double cost = 0;
  /// How the present frame's residuals pull on each joint. They make a stretched bone stiff.
  body::Pose forces;

  void start_frame(BandFrame* frame) {
    before_ = now_, now_ = frame;
    *now_ = {};
    forces.setZero();
  }

  /// Counts a residual under a Huber loss, and returns its weight for this step.
  double huber_weight(double residual, double deviation, double share) {
    constexpr double kHuberThreshold = 2.5;
    const double inverse = 1 / deviation, size = std::abs(residual) * inverse;
    const double inner = std::min(size, kHuberThreshold);
    cost += share * inner * (2 * size - inner);
    return share * inverse * inverse * (size > kHuberThreshold ? kHuberThreshold / size : 1);
  }

  double squared_weight(double residual, double weight) {
    cost += weight * residual * residual;
    return weight;
  }

  void add(const JacobianRow& row, double residual, double weight) {
    add_product(now_->own, row, row, weight);
    body::Step::MapAligned(now_->rhs) -= float(weight * residual) * row.values;
  }

  /// For a residual of `now` - `kept` * `before`, less any constant.
  void add_change(const JacobianRow& before, double kept, const JacobianRow& now, double residual,
                  double weight) {
    add(now, residual, weight);
    add_product(before_->own, before, before, weight * kept * kept);
    add_product(before_->next, before, now, -weight * kept);
    body::Step::MapAligned(before_->rhs) += float(weight * kept * residual) * before.values;
  }

  void stiffen(int coordinate, double amount) { now_->own[coordinate][coordinate] += amount; }

 private:
  static void add_product(float (&block)[kBlock][kBlock], const JacobianRow& a,
                          const JacobianRow& b, float weight) {
    const body::Step scaled = weight * b.values;
    for (std::uint32_t left = a.used; left; left &= left - 1) {
      const int i = std::countr_zero(left);
      body::Step::MapAligned(block[i]) += a.values[i] * scaled;
    }
  }

  BandFrame *before_ = nullptr, *now_ = nullptr;
};

// Each is given a run's frames in order. Those with a history keep the last frame's terms.

void add_reprojection(const Frame& frame, NormalEquations& equations);
void add_joint_limits(const Frame& frame, NormalEquations& equations);
/// `touching` has a bit for each point that an earlier step found under the floor in this frame.
void add_floor(const Frame& frame, std::uint32_t& touching, NormalEquations& equations);

class NetworkEstimate {
 public:
  void add(const Frame& frame, NormalEquations& equations);

 private:
  std::array<Term, body::kThroat + 1> before_;
  Eigen::Vector3d pelvis_;
};

class Smoothness {
 public:
  void add(const Frame& frame, NormalEquations& equations);

 private:
  std::array<Term, 2 * (body::kLowerBack + 1)> before_;
};

class Contact {
 public:
  void add(const Frame& frame, NormalEquations& equations);

 private:
  const body::Posture* before_ = nullptr;
};

}  // namespace limbwise::lift
