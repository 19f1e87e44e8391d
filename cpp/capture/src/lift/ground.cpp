#include "limbwise/lift/ground.hpp"

#include <Eigen/Dense>

#include "limbwise/lift/support.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Vector3d;

constexpr double kUpSpread = 0.025, kSteep = 0.12;  // Radians.
constexpr double kFootSpread = 0.025;  // Metres by which a planted ankle seems off its height.
constexpr double kStepsPerSecond = 2, kMaxSteps = 6;
constexpr double kFloorQuantile = 0.1;
constexpr double kHandSteadiness = 0.7;  // Seconds over which a hand-held camera keeps its tilt.
constexpr std::size_t kMaxFrames = 4000;

/// Columns: right, up and towards the camera.
Eigen::Matrix3d level_axes(const Vector3d& up) {
  const Vector3d across = Vector3d::UnitX() - up.x() * up;
  const Vector3d right = across.norm() > 1e-3 ? across.normalized() : up.unitOrthogonal();
  Eigen::Matrix3d axes;
  axes << right, up, right.cross(up);
  return axes;
}

}  // namespace

body::Placement place_camera(const Vector3d& up, double floor, const Vector3d& pelvis) {
  return {level_axes(up), pelvis + (floor - up.dot(pelvis)) * up};
}

Vector3d find_up(body::Times times, std::span<const Estimate> estimates,
                 std::span<const body::Pose> poses) {
  struct Footprint {
    Vector3d place;
    double weight;
  };
  std::vector<Footprint> footprints;
  Vector3d up = Vector3d::Zero();
  double planted = 0;
  const std::size_t stride = 1 + poses.size() / kMaxFrames;
  for (std::size_t t = 0, used = 0; t < poses.size(); ++t) {
    if (std::isnan(poses[t](0, 0)) || used++ % stride) continue;
    up += estimates[t].up.cast<double>() * up_weight(estimates[t]);
    for (int side = 0; side < 2; ++side) {
      const double span = stride * std::min(body::frame_span(times, t, 0), 0.2);
      footprints.push_back({poses[t].col(body::kLeftAnkle + side),
                            estimates[t].flat_foot(side) * span * kStepsPerSecond});
      planted += footprints.back().weight;
    }
  }
  up.normalize();
  if (planted < 1e-3) return up;

  // Fit height = slope . (x, z) + level. Footprints share their errors, so many count as few.
  const Eigen::Matrix3d axes = level_axes(up);
  const double information = std::min(1.0, kMaxSteps / planted) / (kFootSpread * kFootSpread);
  Vector3d plane = Vector3d::Zero();
  for (int round = 0; round < 4; ++round) {
    Eigen::Matrix3d normal = Vector3d(1, 1, 1e-9).asDiagonal();
    normal /= kUpSpread * kUpSpread;
    Vector3d rhs = Vector3d::Zero();
    for (const auto& [place, weight] : footprints) {
      const Vector3d level = axes.transpose() * (place - footprints[0].place);
      const Vector3d row(level.x(), level.z(), 1);
      const double residual = round > 0 ? (level.y() - row.dot(plane)) / (2 * kFootSpread) : 0;
      const double counted = information * weight / (1 + residual * residual);
      normal += counted * row * row.transpose();
      rhs += counted * level.y() * row;
    }
    plane = normal.ldlt().solve(rhs);
  }
  // Feet that disagree this much with the body's own sense of up are on stairs or a ramp.
  const Eigen::Vector2d slope =
      plane.head<2>() / (1 + std::pow(plane.head<2>().norm() / kSteep, 6));
  return axes * Vector3d(-slope[0], 1, -slope[1]).normalized();
}

void hold_in_place(body::Times times, std::span<const Estimate> estimates, const Vector3d& up,
                   const Vector3d& anchor, std::span<body::Pose> poses,
                   std::span<Viewpoint> viewpoints) {
  for (std::size_t t = 0; t < times.size(); ++t) {
    Vector3d own_up = Vector3d::Zero();
    body::blend_at(times, times[t], kHandSteadiness, [&](std::size_t frame, double weight) {
      own_up += weight * estimates[frame].up.cast<double>();
    });
    const Eigen::Matrix3d turn = level_axes(up) * level_axes(own_up.normalized()).transpose();
    const Vector3d pelvis = anchor + estimates[t].pelvis_height * up;
    const Vector3d shift = pelvis - turn * body::kPelvis.in(poses[t]);
    poses[t] = (turn * poses[t]).colwise() + shift;
    viewpoints[t].move_with(turn, shift);
  }
  const std::vector<double> floating = false_clearances(times, estimates, poses, up);
  for (std::size_t t = 0; t < times.size(); ++t) {
    poses[t].colwise() -= floating[t] * up;
    viewpoints[t].move_with(Eigen::Matrix3d::Identity(), -floating[t] * up);
  }
}

double find_floor(const Vector3d& up, std::span<const body::Pose> poses, double scale) {
  std::vector<double> heights;
  for (const auto& pose : poses) {
    const double height = (up.transpose() * pose.middleCols<2>(body::kLeftAnkle)).minCoeff();
    if (!std::isnan(height)) heights.push_back(height);
  }
  return quantile(heights, kFloorQuantile) - scale * body::kAnkleHeight;
}

}  // namespace limbwise::lift
