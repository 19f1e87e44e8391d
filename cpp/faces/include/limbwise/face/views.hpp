// Paper C, Algorithm 4's first steps: depth images from three sides, in regions of like curvature.
#pragma once

#include "limbwise/face/head.hpp"
#include "limbwise/regions/graph.hpp"

namespace limbwise::face {

inline constexpr int kViewWidth = 68, kViewHeight = 84;
inline constexpr float kViewPixel = 2.5f;  // millimetres
/// Degrees towards the person's left from which each view is taken.
inline constexpr std::array<float, kViews> kViewYaws{-40, 0, 40};

/// Images run row by row from the top left. Off the face they hold NaN, or no region.
struct View {
  /// Millimetres towards the viewer.
  std::vector<float> depth;
  /// Mean curvature, in 1/mm.
  std::vector<float> curvature;
  std::vector<regions::Label> labels;
  /// Column, row and depth.
  std::array<Point, kLandmarks> landmarks;
};

/// Where the scan has no surface, the fitted model stands in.
View view_face(const FaceModel& model, const Head& head, float yaw);

}  // namespace limbwise::face
