// A planted foot stays where it is. Where it has an anchor on the floor, r = joint - anchor.
// Elsewhere it holds its depth as far as the network believes in the contact:
//   r = depth[t] - depth[t - 1]
#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr double kFootDrift = 0.012;        // Metres in 1 s.
constexpr double kAnchorTolerance = 0.001;  // Metres.

}  // namespace

void Contact::add(const Frame& frame, NormalEquations& equations) {
  const Problem& problem = frame.problem;
  for (int f = 0; f < kFootJoints; ++f) {
    const int joint = kFirstFootJoint + f;
    const Eigen::Vector3d place = frame.pose().col(joint);
    if (!problem.support.empty() && !std::isnan(problem.support[frame.index].anchors(0, f))) {
      const Eigen::Vector3d miss =
          place - problem.support[frame.index].anchors.col(f).cast<double>();
      const double weight = frame.share / (kAnchorTolerance * kAnchorTolerance);
      for (int axis = 0; axis < 3; ++axis) {
        equations.add(frame.posture.derivative(joint, Eigen::Vector3d::Unit(axis)), miss[axis],
                      equations.squared_weight(miss[axis], weight));
      }
    } else if (frame.index > 0) {
      const double planted =
          double{frame.estimate.contact[f]} * problem.estimates[frame.index - 1].contact[f];
      if (planted < 0.01) continue;
      const double residual = frame.aim.dot(place - before_->pose().col(joint));
      equations.add_change(
          before_->derivative(joint, frame.aim), frame.posture.derivative(joint, frame.aim),
          residual,
          equations.huber_weight(residual, kFootDrift * std::sqrt(frame.step), planted * planted));
    }
  }
  before_ = &frame.posture;
}

}  // namespace limbwise::lift
