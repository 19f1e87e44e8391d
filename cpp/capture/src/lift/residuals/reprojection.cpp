// Each joint lies on its ray in every camera:  r = (x / z, y / z) - ray.
// The rays are those of joint centres, so the network's correction of a detector's landmarks stays.
#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr float kRayTolerance = 0.005f;  // Metres.

void add_view(const Frame& frame, const body::Placement& camera, const Rays& rays,
              NormalEquations& equations) {
  for (int joint = 0; joint < body::kHead; ++joint) {
    const Eigen::Vector3d seen = camera.rotation * frame.pose().col(joint) + camera.translation;
    if (!(seen.z() > 0.01 && rays.spread[joint] < INFINITY)) continue;
    const double inverse = 1 / seen.z();
    for (int axis = 0; axis < 2; ++axis) {
      const double ray = seen[axis] * inverse, residual = ray - rays.xy(axis, joint);
      const Eigen::Vector3d slope =
          (camera.rotation.row(axis) - ray * camera.rotation.row(2)) * inverse;
      const double weight = equations.huber_weight(residual, rays.spread[joint], frame.share);
      equations.add(frame.derivative(joint, slope), residual, weight);
      equations.forces.col(joint) -= weight * residual * slope;
    }
  }
}

}  // namespace

void add_reprojection(const Frame& frame, NormalEquations& equations) {
  const Estimate& estimate = frame.estimate;
  const JointValues depths = estimate.joints.row(2).array().max(0.01f);
  const JointValues spread = (estimate.ray_spread.square() + kRayTolerance * kRayTolerance).sqrt();
  add_view(frame, {},
           {estimate.joints.topRows<2>() * depths.inverse().matrix().asDiagonal(), spread / depths},
           equations);
  for (const View& view : frame.problem.further_views) {
    add_view(frame, view.placement, view.rays[frame.index], equations);
  }
}

}  // namespace limbwise::lift
