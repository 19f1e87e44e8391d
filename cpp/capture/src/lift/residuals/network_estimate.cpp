// The network's depth of each link and of the pelvis. Its errors e, in its own spreads, drift:
//   r = (e[t] - ρ e[t - 1]) / √(1 - ρ²),  ρ = exp(-Δt / τ)
// The pelvis also moves in depth as the network's velocity says, and the trunk keeps its size.
#include "capture/src/lift/residuals/residuals.hpp"

namespace limbwise::lift {
namespace {

using body::kLinks;

constexpr double kLinkTimeConstant = 0.15, kDistanceTimeConstant = 2;  // Seconds.
// A link's spread counts for less than it says, or lengths would explain the same errors twice.
constexpr double kLinkShare = 0.7;
constexpr double kDistanceSpread = 0.03;   // As a share of the distance.
constexpr double kPelvisDrift = 0.1;       // Metres by which it strays from its velocity in 1 s.
constexpr double kTrunkTolerance = 0.012;  // Metres.

void add_length(const Frame& frame, body::LinkName name, double length,
                NormalEquations& equations) {
  const body::Link& link = kLinks[name];
  const Eigen::Vector3d vector = link.in(frame.pose());
  const double residual = vector.norm() - length;
  const double variance =
      kTrunkTolerance * kTrunkTolerance + lateral_variance(frame.estimate, link);
  equations.add(frame.posture.link_derivative(name, vector.normalized()), residual,
                equations.huber_weight(residual, std::sqrt(variance), frame.share));
}

}  // namespace

void NetworkEstimate::add(const Frame& frame, NormalEquations& equations) {
  const auto add_drifting = [&](KeptTerm& before, const Term& now, double kept) {
    const bool is_first = frame.index == 0;
    const double residual = is_first ? now.value : now.value - kept * before.value;
    const double weight = equations.squared_weight(residual, is_first ? 1 : 1 / (1 - kept * kept));
    equations.add_drift(frame, before, kept, now, residual, weight);
  };
  const double kept = std::exp(-frame.step / kLinkTimeConstant);
  for (int k = 0; k < body::kThroat; ++k) {
    const Eigen::Vector3d scaled = frame.aim / (kLinkShare * frame.estimate.link_spread[k]);
    const double error = scaled.dot(kLinks[k].in(frame.pose()) - kLinks[k].in(frame.estimated));
    add_drifting(before_[k], {k, scaled, error}, kept);
  }
  const Eigen::Vector3d pelvis = body::kPelvis.in(frame.pose());
  const Eigen::Vector3d estimated = body::kPelvis.in(frame.estimated);
  const Eigen::Vector3d scaled = frame.aim / (kDistanceSpread * estimated.norm());
  add_drifting(before_.back(), {Term::kPelvis, scaled, scaled.dot(pelvis - estimated)},
               std::exp(-frame.step / kDistanceTimeConstant));

  if (frame.index > 0) {
    const Estimate& earlier = frame.problem.estimates[frame.index - 1];
    const Eigen::Vector3d velocity =
        0.5 * (frame.estimate.velocity + earlier.velocity).cast<double>();
    const double residual = frame.aim.dot(pelvis - pelvis_ - frame.step * velocity);
    const JacobianRow row = frame.pelvis_derivative(frame.aim);
    equations.add_change(row, row, residual,
                         equations.huber_weight(residual, kPelvisDrift * std::sqrt(frame.step), 1));
  }
  pelvis_ = pelvis;
  add_length(frame, body::kTrunk, frame.problem.lengths.trunk, equations);
  add_length(frame, body::kShoulderLine, frame.problem.lengths.shoulders, equations);
}

}  // namespace limbwise::lift
