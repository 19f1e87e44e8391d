// Where a posture puts the body's points, and how they move with it.
//
// A step moves the pelvis, turns it, and swings each segment from the trunk to the feet about the
// two axes across its bone. A swing ω carries the segments beyond along without turning them, so
//   ∂point / ∂ω = ω × (the part of the way to the point that lies in that segment)
// Twist moves no joint centre, and is left to `segment_frames`. The head follows the neck's base.
#pragma once

#include <bit>
#include <cstdint>

#include "limbwise/body/model.hpp"

namespace limbwise::body {

inline constexpr int kMovedSegments = Segment::kNeck;
/// The pelvis's three shifts in metres and three turns in radians, then two swings a segment.
inline constexpr int kCoordinates = 6 + 2 * (kMovedSegments - 1);
using Step = Eigen::Matrix<float, kCoordinates, 1>;

constexpr int first_coordinate(int segment) { return segment == 0 ? 3 : 4 + 2 * segment; }

/// The derivative of one number in each coordinate. It is zero where `used` has no bit.
struct JacobianRow {
  Step values = Step::Zero();
  std::uint32_t used = 0;
};
static_assert(kCoordinates <= 32);

/// Visits the first of each four coordinates that `used` has a bit in. Four fill a vector register.
inline void for_each_quad(std::uint32_t used, const auto& visit) {
  used |= used >> 1;
  for (used = (used | used >> 2) & 0x11111111; used; used &= used - 1) {
    visit(std::countr_zero(used));
  }
}

/// A spring on each joint: how hard it pulls, and how fast that changes as the joint moves.
struct JointSprings {
  /// Three rows, and one of padding that fills a vector register.
  Eigen::Matrix<float, 4, kJoints> forces = decltype(forces)::Zero();
  Eigen::Matrix<float, 4, 3 * kJoints> stiffness = decltype(stiffness)::Zero();
};

struct Chain;

class Posture {
 public:
  /// Its bones point as those of `pose` do, which has every joint. `shape` must outlive it.
  Posture(const Shape& shape, const Pose& pose);

  const Pose& pose() const { return pose_; }
  const Frames& frames() const { return frames_; }
  Eigen::Vector3d position(const BodyPoint& point) const;

  void take(const Step& step);

  /// The derivative of `direction` · position.
  JacobianRow derivative(const BodyPoint& point, const Eigen::Vector3d& direction) const;
  JacobianRow derivative(int joint, const Eigen::Vector3d& direction) const;
  /// The same for the vector of one of `kLinks`.
  JacobianRow link_derivative(int link, const Eigen::Vector3d& direction) const;
  /// Adds the derivative of `torque` · (the segment's turn) to `row`.
  void add_turn(int segment, const Eigen::Vector3d& torque, JacobianRow& row) const;
  /// With J a joint's derivative, adds Σ Jᵀ stiffness J to the upper triangle of `matrix` and
  /// Σ Jᵀ force to `vector`. Each segment takes all the springs beyond it as one, as in the
  /// composite-rigid-body algorithm, and `springs` is left with those sums.
  void add_springs(JointSprings& springs, float (&matrix)[kCoordinates][kCoordinates],
                   float (&vector)[kCoordinates]) const;

 private:
  void place(const Eigen::Vector3d& pelvis);
  JacobianRow derivative(const Chain& chain, const Eigen::Vector3d& direction) const;

  const Shape* shape_;
  Frames frames_;
  Pose pose_;
  /// How each coordinate moves its own segment's end; for the pelvis's Y and Z, the left hip.
  Eigen::Matrix<float, kCoordinates, 3> moves_;
  Eigen::Vector3f waist_move_;  ///< With the pelvis's turn about Z, which alone moves two bones.
};

}  // namespace limbwise::body
