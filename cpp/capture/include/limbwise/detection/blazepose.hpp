// From the outputs of BlazePose's joint model (Bazarevsky et al., 2020) to a person in the picture.
// python/limbwise/reference/blazepose.py has the refinement and the confidence in plain NumPy.
#pragma once

#include <Eigen/Geometry>
#include <cstdint>
#include <span>

#include "limbwise/tracking/detection.hpp"

namespace limbwise::detection {

inline constexpr int kCropSide = 256, kHeatmapSide = 64;
/// The model's points are the joints, the next region's centre and top, and four for the hands.
inline constexpr int kLandmarks = 33, kModelPoints = 39;

/// What the model was shown, and what it answered.
struct ModelRun {
  std::span<const std::uint8_t> crop;  ///< (row, column, RGB)
  Eigen::Affine2d window;              ///< From the crop to the picture. It may mirror.
  std::span<const float> points;       ///< (point, 5): x and y in the crop, depth, two logits.
  std::span<const float> heatmaps;     ///< (row, column, point), as logits.
  std::span<const float> world;        ///< (point, 3), in metres.
  double presence;
};

struct Reading {
  double presence;
  /// The mean height of the heatmaps' peaks at the joints that the model takes for visible.
  double fit;
  tracking::Detection detection;
  Eigen::Vector2d centre, top;  ///< Where to look next.
};

/// Joints outside `content`, the picture without its black bars, have no confidence.
Reading read_pose(const ModelRun& run, const Eigen::AlignedBox2d& content);

/// The colours of trunk, thighs and shanks: log brightness and two hues, in units such that one
/// person under changing light stays within about 1. `points` are in the crop.
tracking::Appearance appearance_of(std::span<const std::uint8_t> crop,
                                   std::span<const tracking::Point, kLandmarks> points);

}  // namespace limbwise::detection
