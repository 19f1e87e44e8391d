// What the solver's residuals are given, and the normal equations that they add to.
#pragma once

#include <Eigen/Geometry>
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
  /// Its rows are right, down and `aim`.
  Eigen::Matrix3d aimed() const {
    const Eigen::Vector3d right = Eigen::Vector3d(aim.z(), 0, -aim.x()).normalized();
    return (Eigen::Matrix3d() << right, aim.cross(right), aim).finished().transpose();
  }
  JacobianRow pelvis_derivative(const Eigen::Vector3d& direction) const {
    JacobianRow row;
    row.values.head<3>() = direction.cast<float>();
    row.used = 7;
    return row;
  }
};

/// How the residuals pull on the body in one frame. They make a stretched bone stiff.
struct Forces {
  body::Pose on_joints = body::Pose::Zero();
  /// On the ends of each link, and last on the pelvis, where they stretch nothing.
  Eigen::Matrix<double, 3, body::kLinkCount + 1> on_links = decltype(on_links)::Zero();
};

/// `direction` · (a link or the pelvis), less any constant, in one frame. It is kept for a residual
/// that also needs the next frame's.
struct Term {
  static constexpr int kPelvis = body::kLinkCount;

  int link;
  Eigen::Vector3d direction;
  double value;
};

/// A term with its derivative, and with what its first residual owes to its frame's equations.
/// Those take both residuals at once.
struct KeptTerm : Term {
  JacobianRow row;
  double weight, pull;
};

/// Jᵀ W J x = -Jᵀ W r, for the present frame and the one before it.
class NormalEquations {
 public:
  double cost = 0;
  Forces forces, earlier_forces;  ///< In the present frame and the one before.

  void start_frame(BandFrame* frame) {
    before_ = now_, now_ = frame;
    *now_ = {};
    earlier_forces = forces;
    forces = {};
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
    add_square(*now_, row, weight, -weight * residual);
  }

  /// For a residual of `now` - `before`, less any constant.
  void add_change(const JacobianRow& before, const JacobianRow& now, double residual,
                  double weight) {
    add(now, residual, weight);
    add_square(*before_, before, weight, weight * residual);
    couple(before, now, -weight);
  }

  /// For a residual of `now` - `kept` * `last`, where `last` is the frame before's `now`. In a
  /// run's first frame it is of `now` alone. `now` then takes the place of `last`.
  void add_drift(const Frame& frame, KeptTerm& last, double kept, const Term& now, double residual,
                 double weight) {
    const JacobianRow row = now.link == Term::kPelvis
                                ? frame.pelvis_derivative(now.direction)
                                : frame.posture.link_derivative(now.link, now.direction);
    if (before_) {
      last.weight += weight * kept * kept, last.pull += weight * kept * residual;
      settle(last, *before_, earlier_forces);
      couple(last.row, row, -weight * kept);
    }
    last = {now, row, weight, -weight * residual};
    if (frame.index + 1 == frame.problem.times.size()) settle(last, *now_, forces);
  }

  void add_springs(const body::Posture& posture, body::JointSprings& springs) {
    forces.on_joints += springs.forces.topRows<3>().cast<double>();
    posture.add_springs(springs, now_->own, now_->rhs);
  }

 private:
  /// Adds `a` `b`ᵀ to four columns from `at` on, in the rows that have a bit.
  static void add_product(float (&block)[kBlock][kBlock], const JacobianRow& a, std::uint32_t rows,
                          int at, const Eigen::Vector4f b) {
    for (; rows; rows &= rows - 1) {
      const int i = std::countr_zero(rows);
      Eigen::Vector4f::MapAligned(&block[i][at]) += a.values[i] * b;
    }
  }

  /// Only the upper triangle is needed.
  static void add_square(BandFrame& frame, const JacobianRow& row, float weight, float pull) {
    body::for_each_quad(row.used, [&](int at) {
      const Eigen::Vector4f quad = row.values.segment<4>(at);
      add_product(frame.own, row, row.used & ~0u >> (kBlock - 4 - at), at, weight * quad);
      Eigen::Vector4f::MapAligned(frame.rhs + at) += pull * quad;
    });
  }

  static void settle(const KeptTerm& term, BandFrame& frame, Forces& its_forces) {
    add_square(frame, term.row, term.weight, term.pull);
    its_forces.on_links.col(term.link) += term.pull * term.direction;
  }

  void couple(const JacobianRow& before, const JacobianRow& now, float weight) {
    body::for_each_quad(now.used, [&](int at) {
      add_product(before_->next, before, before.used, at, weight * now.values.segment<4>(at));
    });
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
  std::array<KeptTerm, body::kThroat + 1> before_;
  Eigen::Vector3d pelvis_;
};

class Smoothness {
 public:
  void add(const Frame& frame, NormalEquations& equations);

 private:
  std::array<KeptTerm, 2 * (body::kLowerBack + 1)> before_;
};

class Contact {
 public:
  void add(const Frame& frame, NormalEquations& equations);

 private:
  const body::Posture* before_ = nullptr;
};

}  // namespace limbwise::lift
