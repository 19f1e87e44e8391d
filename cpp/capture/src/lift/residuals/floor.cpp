// No part of the body is under the floor:  r = min(0, height - the flesh around it).
#include "capture/src/lift/residuals/residuals.hpp"
#include "limbwise/lift/support.hpp"

namespace limbwise::lift {
namespace {

constexpr double kFloorTolerance = 0.001;  // Metres.
// A point that one step has lifted clear is held, or the next would let it fall back.
constexpr double kTouching = 0.02;
constexpr double kSoftHeel = 0.01;  // Its place is only assumed.

}  // namespace

void add_floor(const Frame& frame, std::uint32_t& touching, NormalEquations& equations) {
  const Support& support = frame.problem.support[frame.index];
  const Eigen::Vector3d& up = frame.problem.up;
  const auto keep_above = [&](int bit, const auto& point, const Eigen::Vector3d& place,
                              double clearance) {
    const double residual = up.dot(place) - support.floor - clearance;
    if (!(residual < (touching >> bit & 1) * kTouching)) return;
    touching |= 1u << bit;
    const double weight = frame.share / (kFloorTolerance * kFloorTolerance);
    equations.add(frame.posture.derivative(point, up), residual,
                  equations.squared_weight(residual, weight));
  };
  for (int joint = 0; joint < body::kJoints; ++joint) {
    const int f = joint - kFirstFootJoint;
    if (f >= 0 && f < kFootJoints && !std::isnan(support.anchors(0, f))) continue;
    if (support.known >> joint & 1)
      keep_above(joint, joint, frame.pose().col(joint), kClearances[joint]);
  }
  for (int side = 0; side < 2; ++side) {
    // A planted ankle has its heel on the floor already.
    if (!(support.known >> (body::kLeftToe + side) & 1 && std::isnan(support.anchors(0, side))))
      continue;
    const body::BodyPoint heel = body::heel(frame.problem.lengths.shape, side);
    keep_above(body::kJoints + side, heel, frame.posture.position(heel), -kSoftHeel);
  }
}

}  // namespace limbwise::lift
