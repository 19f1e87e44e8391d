#include "limbwise/lift/steadying.hpp"

#include <Eigen/Geometry>
#include <numbers>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr double kWidestSteadiedRay = 2.7;  // Tangent of 70 degrees.
// A background that grows more than this is being walked towards.
constexpr double kMostZoom = 4;
constexpr double kWideSweep = 0.15;  // Radians to one side.
constexpr double kSliding = 0.25;    // Metres a second.

Matrix3d to_steady(const Viewpoint& viewpoint) {
  return viewpoint.placement.rotation.transpose() * Vector3d(1, 1, viewpoint.zoom).asDiagonal();
}

void transform(const Matrix3d& homography, Observation& rays) {
  rays.pixel /= homography.determinant();  // That is the zoom.
  for (int j = 0; j < body::kJoints; ++j) {
    if (!rays.seen(j)) continue;
    rays.xy.col(j) = (homography.cast<float>() * rays.xy.col(j).homogeneous()).hnormalized();
  }
}

bool is_in_view(const Viewpoint& viewpoint, const Observation& rays) {
  const Matrix3d homography = to_steady(viewpoint);
  for (int j = 0; j < body::kJoints; ++j) {
    const Vector3d ray = homography * rays.xy.col(j).cast<double>().homogeneous();
    if (rays.seen(j) && !(ray.head<2>().norm() < kWidestSteadiedRay * ray.z())) return false;
  }
  return true;
}

}  // namespace

bool follow_camera(std::span<const BackgroundMove> path, double focal,
                   std::span<const Observation> rays, std::span<Viewpoint> viewpoints) {
  std::vector<Viewpoint> found(path.size());
  Matrix3d turn = Matrix3d::Identity(), total = Matrix3d::Zero();
  for (std::size_t t = 0; t < path.size(); ++t) {
    const BackgroundMove &before = path[t - (t > 0)], &now = path[t];
    const Vector3d step((before.down - now.down) / (focal * now.zoom),
                        (now.right - before.right) / (focal * now.zoom),
                        (now.roll - before.roll) * std::numbers::pi / 180);
    if (!step.allFinite() || !(std::abs(std::log(now.zoom)) <= std::log(kMostZoom))) return false;
    turn = Eigen::AngleAxisd(step.norm(), step.normalized()) * turn;
    found[t] = {{turn}, now.zoom};
    total += turn;
  }
  const Matrix3d middle = std::ranges::max_element(found, {}, [&](const Viewpoint& viewpoint) {
                            return viewpoint.placement.rotation.cwiseProduct(total).sum();
                          })->placement.rotation;
  for (std::size_t t = 0; t < path.size(); ++t) {
    found[t].placement.rotation *= middle.transpose();
    if (!is_in_view(found[t], rays[t])) return false;
  }
  std::ranges::copy(found, viewpoints.begin());
  return true;
}

void steady(const Viewpoint& viewpoint, Observation& rays) {
  transform(to_steady(viewpoint), rays);
}

void unsteady(const Viewpoint& viewpoint, Observation& rays) {
  transform(to_steady(viewpoint).inverse(), rays);
}

bool camera_travels(body::Times times, std::span<const body::Run> runs,
                    std::span<const Estimate> estimates, std::span<const body::Pose> poses,
                    std::span<const Viewpoint> viewpoints) {
  const auto is_wide = [](const Viewpoint& viewpoint) {
    return viewpoint.placement.rotation(2, 2) < std::cos(kWideSweep);
  };
  if (std::ranges::none_of(viewpoints, is_wide)) return false;
  // Only across the line of sight, where the picture shows it. Noise adds up to nothing.
  std::vector<double> speeds;
  for (const body::Run& run : runs) {
    for (int f = 0; f < kFootJoints; ++f) {
      for (std::size_t t = run.first + 1; t < run.end; ++t) {
        if (std::min(estimates[t - 1].contact[f], estimates[t].contact[f]) < 0.5f) continue;
        const Vector3d before = poses[t - 1].col(kFirstFootJoint + f);
        const Vector3d now = poses[t].col(kFirstFootJoint + f);
        speeds.push_back(before.normalized().cross(now).y() / (times[t] - times[t - 1]));
      }
    }
  }
  return !speeds.empty() && std::abs(median(speeds)) > kSliding;
}

}  // namespace limbwise::lift
