// A bone that leaves its joint's cone is pushed back. Near the cone, r is the angle past it:
//   r = max(0, cos(half angle) - bone · axis) / sin(half angle)
#include <Eigen/Geometry>

#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr double kLimitTolerance = 0.05;  // Radians.

}  // namespace

void add_joint_limits(const Frame& frame, NormalEquations& equations) {
  const body::Frames& frames = frame.posture.frames();
  for (const body::JointLimit& limit : body::joint_limits()) {
    const body::Segment& segment = body::kSegments[limit.segment];
    const Eigen::Vector3d bone = frames[limit.segment] * segment.axis();
    const Eigen::Vector3d axis = frames[segment.parent] * limit.axis;
    const double residual = (limit.cosine - bone.dot(axis)) / limit.sine;
    if (!(residual > 0)) continue;
    JacobianRow row;
    frame.posture.add_turn(limit.segment, axis.cross(bone) / limit.sine, row);
    frame.posture.add_turn(segment.parent, bone.cross(axis) / limit.sine, row);
    const double weight = frame.share / (kLimitTolerance * kLimitTolerance);
    equations.add(row, residual, equations.squared_weight(residual, weight));
  }
}

}  // namespace limbwise::lift
