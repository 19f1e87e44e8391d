#include "limbwise/face/stock_face.hpp"

#include "faces/src/algebra.hpp"

namespace limbwise::face {

StockFace::StockFace(const Weights& mode_weights, std::vector<Point> places,
                     std::vector<Point> directions)
    : weights(mode_weights), points(std::move(places)), normals(std::move(directions)) {
  constexpr int kReach = 4;
  // A cell's squared gap goes above its point's number, so that the least entry is the nearest.
  std::vector<std::int32_t> entries(kCells * kCells * kCells, 0x7fff0000);
  for (int i = kLandmarks; i < std::ssize(points); ++i) {
    const Eigen::Array3f place = cell_of(points[i]) - 0.5f;
    const Eigen::Array3i low = (place.round().cast<int>() - kReach).max(0);
    const Eigen::Array3i high = (place.round().cast<int>() + kReach).min(kCells - 1);
    for (int z = low.z(); z <= high.z(); ++z) {
      for (int y = low.y(); y <= high.y(); ++y) {
        const float aside = square(place.z() - z) + square(place.y() - y);
        std::int32_t* row = &entries[(z * kCells + y) * kCells];
        for (int x = low.x(); x <= high.x(); ++x) {
          const int gap = static_cast<int>(256 * (aside + square(place.x() - x)));
          row[x] = std::min(row[x], gap << 16 | i);
        }
      }
    }
  }
  nearest_.assign(entries.begin(), entries.end());
}

}  // namespace limbwise::face
