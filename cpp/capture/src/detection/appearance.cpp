// The colours of a person's clothes, for telling people apart.
#include <algorithm>
#include <array>

#include "limbwise/detection/blazepose.hpp"

namespace limbwise::detection {
namespace {

constexpr int kRows = 6, kColumns = 4;

/// A grid of spots between two pairs of joints. Each pair's right one follows its left.
struct Part {
  int upper, lower;
  std::array<double, kColumns> leftward;
};

constexpr std::array<Part, 3> kParts{
    {{11, 23, {0.2, 0.4, 0.6, 0.8}}, {23, 25, {0, 0.08, 0.92, 1}}, {25, 27, {0, 0.04, 0.96, 1}}}};

Eigen::Vector3d colour_of(const Part& part, std::span<const std::uint8_t> crop,
                          std::span<const tracking::Point, kLandmarks> points) {
  std::array<std::array<std::uint8_t, kRows * kColumns>, 3> channels;
  int count = 0;
  for (int row = 0; row < kRows; ++row) {
    const double down = std::lerp(0.2, 0.85, row / (kRows - 1.0));
    const auto edge = [&](int side) -> tracking::Point {
      return (1 - down) * points[part.upper + side] + down * points[part.lower + side];
    };
    for (const double left : part.leftward) {
      const tracking::Point spot = left * edge(0) + (1 - left) * edge(1);
      if (!(spot.z() > 0.5 && spot.allFinite())) continue;
      const Eigen::Array2i at = spot.head<2>().array().max(0.0).min(kCropSide - 1.0).cast<int>();
      for (int c = 0; c < 3; ++c) channels[c][count] = crop[3 * (at.y() * kCropSide + at.x()) + c];
      ++count;
    }
  }
  if (count < 0.4 * kRows * kColumns) return Eigen::Vector3d::Constant(NAN);
  // The median of the sure spots, so that half a trunk has a colour too.
  Eigen::Vector3d logs;
  for (int c = 0; c < 3; ++c) {
    const auto first = channels[c].begin();
    std::nth_element(first, first + count / 2, first + count);
    logs[c] = std::log(first[count / 2] + 25.0);
  }
  return {logs.mean() / 0.55, (logs[0] - logs[1]) / 0.2, (logs[2] - logs[1]) / 0.25};
}

}  // namespace

tracking::Appearance appearance_of(std::span<const std::uint8_t> crop,
                                   std::span<const tracking::Point, kLandmarks> points) {
  tracking::Appearance appearance;
  for (const Part& part : kParts) appearance.push_back(colour_of(part, crop, points));
  return appearance;
}

}  // namespace limbwise::detection
