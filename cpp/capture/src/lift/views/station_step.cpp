#include "capture/src/lift/views/station_step.hpp"

#include <Eigen/Geometry>

namespace limbwise::lift {

using Eigen::Matrix3d;
using Eigen::Vector3d;

std::array<Jacobian, Difference::kUsed> jacobians_of(Station station, const Sighting& sighting,
                                                     const Difference::Joints& agreed, double time,
                                                     const Vector3d& pivot, double middle) {
  constexpr double kZoomStep = 0.02;
  const body::Pose pose = sighting.estimate.pose();
  body::Pose zoomed = pose;
  if (station.track->focal_spread > 0) {
    station.zoom *= std::exp(kZoomStep);
    zoomed = station.at(time)->pose();
  }
  std::array<Jacobian, Difference::kUsed> jacobians;
  for (int j = 0; j < Difference::kUsed; ++j) {
    const Vector3d velocity = sighting.movement.col(j).cast<double>() / kMovementStep;
    jacobians[j] << cross_matrix(pivot - agreed.col(j)), Matrix3d::Identity(),
        agreed.col(j) - station.position, (zoomed.col(j) - pose.col(j)) / kZoomStep, -velocity,
        (middle - time) * velocity;
  }
  return jacobians;
}

void take(Eigen::Vector<double, kUnknowns> step, const Vector3d& pivot, double middle,
          Station& station) {
  step = (step.array().abs() < kPinned).select(0, step);
  const Vector3d axis = step.segment<3>(kTurn);
  const Matrix3d turn = Eigen::AngleAxisd(axis.norm(), axis.normalized()).matrix();
  station.rotation = turn * station.rotation;
  station.position +=
      (turn - Matrix3d::Identity()) * (station.position - pivot) + step.segment<3>(kShift);
  station.size *= std::exp(std::clamp(step[kSize], -0.5, 0.5));
  station.zoom *= std::exp(std::clamp(step[kZoom], -0.5, 0.5));
  station.offset += step[kOffset] - step[kDrift] * station.own_time(middle);
  station.drift += step[kDrift];
}

}  // namespace limbwise::lift
