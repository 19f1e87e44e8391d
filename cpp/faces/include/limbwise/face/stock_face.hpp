// The mean person with one fixed expression: what a search looks for, and where a fit starts.
#pragma once

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

inline constexpr int kLandmarks = 68;

/// A face is the mean plus a weighted sum of modes. The first are the person's shape, with
/// standard normal weights; the last are actions, such as opening the jaw, weighted from 0 up.
inline constexpr int kModes = 136, kActions = 47, kFirstAction = kModes - kActions;
using Weights = std::array<float, kModes>;

class StockFace {
 public:
  StockFace(const Weights& mode_weights, std::vector<Point> places, std::vector<Point> directions);

  Weights weights;
  /// The landmarks, then points on the skin, any leading part of which covers the face evenly.
  std::vector<Point> points, normals;

  /// The skin point that is about nearest, or 0 if none is within some 16 mm.
  int point_near(const Point& place) const {
    const Eigen::Array3f cell = cell_of(place);
    if (!((cell >= 0).all() && (cell < kCells).all())) return 0;
    const Eigen::Array3i at = cell.cast<int>();
    return nearest_[(at.z() * kCells + at.y()) * kCells + at.x()];
  }

 private:
  static constexpr float kCell = 4;
  static constexpr int kCells = 56;

  static Eigen::Array3f cell_of(const Point& place) {
    return place.array() * (1 / kCell) + kCells * Eigen::Array3f(0.5f, 0.55f, 0.85f);
  }

  std::vector<std::uint16_t> nearest_;
};

}  // namespace limbwise::face
