// The estimate is already smooth, and keeps its peaks. So it is the solver's correction c to each
// link and to the pelvis, across the line of sight, that must change slowly:
//   r = (c[t] - c[t - 1]) / √Δt
#include <Eigen/Geometry>

#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

constexpr double kCorrectionDrift = 0.06;  // Metres in 1 s.

}  // namespace

void Smoothness::add(const Frame& frame, NormalEquations& equations) {
  const Eigen::Matrix3d aimed = frame.aimed();
  KeptTerm* before = before_.data();
  const bool follows = frame.index > 0;
  const double weight = follows ? 1 / (kCorrectionDrift * kCorrectionDrift * frame.step) : 0;
  const auto add_term = [&](const Term& now) {
    const double residual = follows ? now.value - before->value : 0;
    equations.add_drift(frame, *before++, 1, now, residual,
                        equations.squared_weight(residual, weight));
  };
  const body::Pose correction = frame.pose() - frame.estimated;
  for (const Eigen::Vector3d axis : aimed.topRows<2>().rowwise()) {
    for (int k = 0; k < body::kLowerBack; ++k) {
      add_term({k, axis, axis.dot(body::kLinks[k].in(correction))});
    }
    add_term({Term::kPelvis, axis, axis.dot(body::kPelvis.in(correction))});
  }
}

}  // namespace limbwise::lift
