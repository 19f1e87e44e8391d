// Each joint lies on its ray in every camera:  r = (x / z, y / z) - ray.
// The rays are those of joint centres, so the network's correction of a detector's landmarks stays.
#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr float kRayTolerance = 0.005f;  // Metres.

void add_view(const Frame& frame, const body::Placement& camera, const Rays& rays,
              body::JointSprings& springs, NormalEquations& equations) {
  Eigen::Matrix<float, 4, 3> axes = decltype(axes)::Zero();
  axes.topRows<3>() = camera.rotation.transpose().cast<float>();
  for (int joint = 0; joint < body::kHead; ++joint) {
    const Eigen::Vector3d seen = camera.rotation * frame.pose().col(joint) + camera.translation;
    if (!(seen.z() > 0.01 && rays.spread[joint] < INFINITY)) continue;
    const double inverse = 1 / seen.z();
    for (int axis = 0; axis < 2; ++axis) {
      const double ray = seen[axis] * inverse, residual = ray - rays.xy(axis, joint);
      const Eigen::Vector4f slope = (axes.col(axis) - float(ray) * axes.col(2)) * float(inverse);
      const float weight = equations.huber_weight(residual, rays.spread[joint], frame.share);
      const Eigen::Vector4f weighted = weight * slope;
      springs.forces.col(joint) -= float(residual) * weighted;
      for (int i = 0; i < 3; ++i) springs.stiffness.col(3 * joint + i) += slope[i] * weighted;
    }
  }
}

}  // namespace

void add_reprojection(const Frame& frame, NormalEquations& equations) {
  const Estimate& estimate = frame.estimate;
  const JointValues depths = estimate.joints.row(2).array().max(0.01f);
  const JointValues spread = (estimate.ray_spread.square() + kRayTolerance * kRayTolerance).sqrt();
  body::JointSprings springs;
  add_view(frame, {},
           {estimate.joints.topRows<2>() * depths.inverse().matrix().asDiagonal(), spread / depths},
           springs, equations);
  for (const View& view : frame.problem.further_views) {
    add_view(frame, view.placement, view.rays[frame.index], springs, equations);
  }
  equations.add_springs(frame.posture, springs);
}

}  // namespace limbwise::lift
