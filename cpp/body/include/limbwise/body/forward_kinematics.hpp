// Where a posture puts the body's points, and how they move with it.
//
// A step moves the pelvis, turns it, and swings each segment from the trunk to the feet about the
// two axes across its bone. A swing ω carries the segments beyond along without turning them, so
//   ∂point / ∂ω = ω × (the part of the way to the point that lies in that segment)
// Twist moves no joint centre, and is left to `segment_frames`. The head follows the neck's base.
#pragma once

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

class Posture {
 public:
  /// Its bones point as those of `pose` do, which has every joint. `shape` must outlive it.
  Posture(const Shape& shape, const Pose& pose);

  const Pose& pose() const { return pose_; }
  const Frames& frames() const { return frames_; }
  Eigen::Vector3d position(const BodyPoint& point) const;

  void take(const Step& step);

  /// Adds the derivative of `direction` · position to `row`.
  void add_derivative(const BodyPoint& point, const Eigen::Vector3d& direction,
                      JacobianRow& row) const;
  void add_derivative(int joint, const Eigen::Vector3d& direction, JacobianRow& row) const;
  /// The same for a vector from one point to another.
  void add_derivative(const Link& link, const Eigen::Vector3d& direction, JacobianRow& row) const;
  /// Adds the derivative of `torque` · (the segment's turn) to `row`.
  void add_turn(int segment, const Eigen::Vector3d& torque, JacobianRow& row) const;

 private:
  void place(const Eigen::Vector3d& pelvis);
  /// For the way from the middle of the hips, or from the joint `base` if that is on the way.
  void add_chain(int joint, int base, const Eigen::Vector3d& direction, JacobianRow& row) const;

  const Shape* shape_;
  Frames frames_;
  Pose pose_;
};

}  // namespace limbwise::body
