#include "limbwise/detection/blazepose.hpp"

#include <algorithm>
#include <array>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::detection {
namespace {

using Eigen::Vector2d;
using tracking::Point;

constexpr int kCell = kCropSide / kHeatmapSide, kReach = 3;
constexpr std::array kFitted{0, 11, 12, 13, 14, 23, 24, 25, 26, 27, 28};  // Nose, upper arms, legs.

/// From 0 at `low` to 1 at `high`.
struct Ramp {
  double low, high;
  double operator()(double value) const {
    return std::clamp((value - low) / (high - low), 0.0, 1.0);
  }
};

// A point fades over to its heatmap's peak, since a hard switch makes a joint jump.
constexpr Ramp kPeakPull{0.35, 0.65};
// The model also calls joints visible that it has invented, as when it reads a whole body into a
// pair of legs. Their heatmaps have no clear peak. So trust rises with a joint's own, and with all.
constexpr Ramp kJointTrust{0.15, 0.45}, kBodyTrust{0.35, 0.55};
// The model's own presence drops with the head out of view, however well the rest fits.
constexpr Ramp kPresence{0.45, 0.85};

double sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

int twin_of(int joint) {
  if (joint < 7) return joint == 0 ? 0 : joint < 4 ? joint + 3 : joint - 3;
  return joint % 2 ? joint + 1 : joint - 1;
}

/// A point of the crop, drawn to the centroid of its heatmap's peak, and that peak's height.
Point refined(const ModelRun& run, int point) {
  const Vector2d cell = Vector2d(run.points[5 * point], run.points[5 * point + 1]) / kCell;
  if (!(cell.array().abs() < 2 * kHeatmapSide).all())
    return {kCell * cell.x(), kCell * cell.y(), 0};
  const Eigen::Array2i middle = cell.array().floor().cast<int>();
  const Eigen::Array2i first = (middle - kReach).cwiseMax(0),
                       last = (middle + kReach).cwiseMin(kHeatmapSide - 1);
  Vector2d sum = Vector2d::Zero();
  double total = 1e-9, peak = 0;
  for (int y = first.y(); y <= last.y(); ++y) {
    for (int x = first.x(); x <= last.x(); ++x) {
      const double heat = sigmoid(run.heatmaps[(y * kHeatmapSide + x) * kModelPoints + point]);
      sum += heat * Vector2d(x, y), total += heat, peak = std::max(peak, heat);
    }
  }
  const Vector2d found = kCell * (cell + kPeakPull(peak) * (sum / total - cell));
  return {found.x(), found.y(), peak};
}

}  // namespace

Reading read_pose(const ModelRun& run, const Eigen::AlignedBox2d& content) {
  require(run.crop.size() == 3 * kCropSide * kCropSide && run.points.size() == 5 * kModelPoints &&
              run.heatmaps.size() == kHeatmapSide * kHeatmapSide * kModelPoints &&
              run.world.size() == 3 * kModelPoints,
          "these are not the outputs of BlazePose's joint model");
  const auto placed = [&](const Point& point) -> Vector2d {
    return run.window * Vector2d(point.head<2>());
  };
  std::array<Point, kLandmarks> in_crop;
  std::array<double, kLandmarks> visibility;
  for (int j = 0; j < kLandmarks; ++j) {
    in_crop[j] = refined(run, j);
    visibility[j] = content.contains(placed(in_crop[j])) ? sigmoid(run.points[5 * j + 3]) : 0;
  }
  double peaks = 0, visible = 0;
  for (const int j : kFitted) peaks += in_crop[j].z() * visibility[j], visible += visibility[j];
  const double fit = peaks / std::max(visible, 3.0);

  const Eigen::Matrix2d turn =
      run.window.linear() / std::max(run.window.linear().col(0).norm(), 1e-9);
  std::vector<Point> points(kLandmarks), world(kLandmarks);
  for (int j = 0; j < kLandmarks; ++j) {
    // A confidence of 0 is kept for what lies outside the picture.
    const double trust = std::max(std::min(kJointTrust(in_crop[j].z()), kBodyTrust(fit)), 0.01);
    in_crop[j].z() = std::min(visibility[j], trust);
    const int own = turn.determinant() < 0 ? twin_of(j) : j;
    points[own] << placed(in_crop[j]), in_crop[j].z();
    world[own] << turn * Vector2d(run.world[3 * j], run.world[3 * j + 1]), run.world[3 * j + 2];
  }
  return {
      std::max(run.presence, kPresence(fit)), fit,
      tracking::Detection(std::move(points), std::move(world), appearance_of(run.crop, in_crop)),
      placed(refined(run, kLandmarks)), placed(refined(run, kLandmarks + 1))};
}

}  // namespace limbwise::detection
