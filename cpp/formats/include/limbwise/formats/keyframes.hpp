// A scene whose nodes follow keyframes, as in glTF.
//   world(node) = world(parent) · translation · rotation · scale
#pragma once

#include <Eigen/Core>
#include <array>
#include <span>
#include <vector>

namespace limbwise::formats {

enum class Interpolation : int { kStep, kLinear, kCubicSpline };

/// One key holds for ever. The first and the last hold before and after the others.
struct Track {
  std::vector<double> times;
  /// (key, component). A spline's key is three rows: tangent in, value and tangent out.
  std::vector<double> values;
  Interpolation interpolation = Interpolation::kLinear;
};

struct KeyedNode {
  int parent = -1;  // An earlier node, or -1.
  /// Translation, rotation as x, y, z, w, and scale.
  std::array<Track, 3> tracks;
};

class KeyedScene {
 public:
  KeyedScene(std::vector<KeyedNode> nodes, std::vector<double> times);

  std::size_t frames() const { return times_.size(); }
  const std::vector<KeyedNode>& nodes() const { return nodes_; }

  /// Fills `points`, (frame, chosen node, axis), and `axes`, (oriented node, frame, its own axis,
  /// the world's). A node of -1 gets NaN.
  void locate(std::span<const int> chosen, double* points, std::span<const int> oriented = {},
              double* axes = nullptr) const;

 private:
  std::vector<KeyedNode> nodes_;
  std::vector<double> times_;
};

}  // namespace limbwise::formats
