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
  const Eigen::Vector3d right = Eigen::Vector3d::UnitY().cross(frame.aim).normalized();
  Term* before = before_.data();
  const auto add_term = [&](const Term& now) {
    if (frame.index > 0) {
      const double residual = now.value - before->value;
      const double weight = 1 / (kCorrectionDrift * kCorrectionDrift * frame.step);
      equations.add_change(before->row, 1, now.row, residual,
                           equations.squared_weight(residual, weight));
    }
    *before++ = now;
  };
  const body::Pose correction = frame.pose() - frame.estimated;
  for (const Eigen::Vector3d& axis : {right, frame.aim.cross(right)}) {
    for (const body::Link& link : std::span(body::kLinks).first<body::kLowerBack>()) {
      add_term({frame.derivative(link, axis), axis.dot(link.in(correction))});
    }
    add_term({frame.pelvis_derivative(axis), axis.dot(body::kPelvis.in(correction))});
  }
}

}  // namespace limbwise::lift
