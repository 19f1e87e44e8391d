// Each joint lies on its ray:  r = (x / z, y / z) - ray,  in a camera that is aimed at the pelvis.
// The rays are those of joint centres, so the network's correction of a detector's landmarks stays.
#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr float kRayTolerance = 0.005f, kNearest = 0.01f;  // Metres.

}  // namespace

void add_reprojection(const Frame& frame, NormalEquations& equations) {
  const Eigen::Matrix3d aimed = frame.aimed();
  Eigen::Matrix<float, 4, 3> axes = decltype(axes)::Zero();
  axes.topRows<3>() = aimed.transpose().cast<float>();
  const JointValues spreads =
      (frame.estimate.ray_spread.square() + kRayTolerance * kRayTolerance).sqrt();
  body::JointSprings springs;
  for (int joint = 0; joint < body::kHead; ++joint) {
    const Eigen::Vector3d seen = aimed * frame.pose().col(joint),
                          due = aimed * frame.estimated.col(joint);
    if (!(seen.z() > kNearest && due.z() > kNearest)) continue;
    const double inverse = 1 / seen.z(), due_inverse = 1 / due.z();
    for (int axis = 0; axis < 2; ++axis) {
      const double ray = seen[axis] * inverse, residual = ray - due[axis] * due_inverse;
      const Eigen::Vector4f slope = (axes.col(axis) - float(ray) * axes.col(2)) * float(inverse);
      const float weight =
          equations.huber_weight(residual, spreads[joint] * due_inverse, frame.share);
      const Eigen::Vector4f weighted = weight * slope;
      springs.forces.col(joint) -= float(residual) * weighted;
      for (int i = 0; i < 3; ++i) springs.stiffness.col(3 * joint + i) += slope[i] * weighted;
    }
  }
  equations.add_springs(frame.posture, springs);
}

}  // namespace limbwise::lift
