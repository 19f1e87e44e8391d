// The parts of joining views: the adjustment's derivatives, and the fusion's mean and vote.
#include <Eigen/Dense>
#include <cstdio>

#include "capture/src/lift/views/fusion.hpp"
#include "capture/src/lift/views/station_step.hpp"
#include "stepping_figure.hpp"

namespace {

using namespace limbwise;
using namespace limbwise::lift;
using Eigen::Vector3d;

Estimate estimate_at(double time) {
  Estimate estimate{};
  estimate.joints = (figure::pose_at(time).colwise() + Vector3d(0.5, -1, 4)).cast<float>();
  estimate.ray_spread = 0.02, estimate.joint_spread = 0.05, estimate.link_spread = 0.04;
  estimate.up = Eigen::Vector3f::UnitY();
  estimate.velocity.setZero(), estimate.contact = 0;
  return estimate;
}

/// The largest relative error of a column, against central differences.
double derivative_error() {
  std::vector<double> times;
  std::vector<Estimate> estimates;
  for (int t = 0; t < 300; ++t)
    times.push_back(t / 30.0), estimates.push_back(estimate_at(t / 120.0));
  const Track track{times, estimates, {{0, times.size()}}, Vector3d::UnitY(), 0.2};
  const Station station{&track,    Eigen::AngleAxisd(1, Vector3d(1, 3, 2).normalized()).matrix(),
                        {1, 2, 3}, 1.05,
                        1.1,       0.4,
                        0.001};
  const double time = 1.3, middle = 5;
  const Vector3d pivot(0.3, 1, 4);
  const Sighting sighting = *sighting_at(station, time);
  const auto joints_of = [&](const Station& one) -> Difference::Joints {
    return one.at(time)->pose().leftCols<Difference::kUsed>();
  };
  const auto jacobians = jacobians_of(station, sighting, joints_of(station), time, pivot, middle);
  double worst = 0;
  for (int unknown = 0; unknown < kUnknowns; ++unknown) {
    const double size = 2e-3;
    const auto moved = [&](double sign) {
      Station copy = station;
      take(sign * size * Eigen::Vector<double, kUnknowns>::Unit(unknown), pivot, middle, copy);
      return joints_of(copy);
    };
    const Difference::Joints numerical = (moved(1) - moved(-1)) / (2 * size);
    Difference::Joints found;
    for (int j = 0; j < Difference::kUsed; ++j) found.col(j) = jacobians[j].col(unknown);
    worst = std::max(worst, (found - numerical).norm() / numerical.norm());
  }
  return worst;
}

/// A camera so many radians round the person, which has the left wrist wrong by `error`.
Vote vote_from(double bearing, const Vector3d& error) {
  Estimate estimate = estimate_at(0);
  const Vector3d wrist = estimate.pose().col(body::kLeftWrist);
  estimate.joints.col(body::kLeftWrist) += error.cast<float>();
  return {estimate, wrist - 4 * Vector3d(std::sin(bearing), 0, std::cos(bearing)), 0, 1};
}

double wrist_error(const std::vector<Vote>& votes) {
  return (fuse(votes).joints - estimate_at(0).joints).col(body::kLeftWrist).norm();
}

}  // namespace

int main() {
  const Vector3d none = Vector3d::Zero(), deep(0, 0, 0.1), wild(0, 0.4, 0);
  const double derivative = derivative_error();
  const double guessed = wrist_error({vote_from(0, deep), vote_from(1.57, none)});
  const double outvoted = wrist_error({vote_from(0, wild), vote_from(1, none), vote_from(2, none)});
  const Vote one = vote_from(0, none);
  const double shrunk =
      fuse(std::vector{one, one}).link_spread.sum() / fuse(std::vector{one}).link_spread.sum();
  std::printf(
      "derivatives %.4f; of 0.1 m in depth %.3f, of 0.4 m across %.3f; one view twice %.3f\n",
      derivative, guessed, outvoted, shrunk);
  return derivative < 0.03 && guessed < 0.015 && outvoted < 0.02 && shrunk > 0.999 ? 0 : 1;
}
