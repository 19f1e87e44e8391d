#include "faces/src/polygon.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace limbwise::face {
namespace {

/// Twice the area, positive if anticlockwise.
float twice_area(const Point& a, const Point& b, const Point& c) {
  return (b.x() - a.x()) * (c.y() - a.y()) - (b.y() - a.y()) * (c.x() - a.x());
}

float cotangent(const Point& apex, const Point& a, const Point& b) {
  return (a - apex).head<2>().dot((b - apex).head<2>()) / twice_area(apex, a, b);
}

/// A triangulation as the corner that faces each directed edge.
class Triangulation {
 public:
  explicit Triangulation(std::vector<Point>& points) : points_(points) {}

  /// Cuts off ears, those with the shortest new edge first.
  bool clip_ears() {
    std::vector<int> left(points_.size());
    std::iota(left.begin(), left.end(), 0);
    while (left.size() >= 3) {
      const int count = static_cast<int>(left.size());
      const auto ear = [&](int i) {
        return Triangle{left[(i + count - 1) % count], left[i], left[(i + 1) % count]};
      };
      int best = -1;
      float shortest = INFINITY;
      for (int i = 0; i < count; ++i) {
        const float length = (points_[ear(i)[0]] - points_[ear(i)[2]]).squaredNorm();
        if (length < shortest && (count == 3 || is_ear(ear(i), left))) best = i, shortest = length;
      }
      if (best < 0) return false;
      add(ear(best));
      left.erase(left.begin() + best);
    }
    return true;
  }

  /// Splits each triangle of over `area` at its centre. Returns whether any was.
  bool split(float area) {
    const std::size_t before = points_.size();
    for (const auto& [a, b, c] : triangles()) {
      if (twice_area(points_[a], points_[b], points_[c]) <= 2 * area) continue;
      const int centre = static_cast<int>(points_.size());
      const Point place = (points_[a] + points_[b] + points_[c]) / 3;
      points_.emplace_back(place.x(), place.y(), 0.f);
      add({a, b, centre}), add({b, c, centre}), add({c, a, centre});
    }
    return points_.size() > before;
  }

  /// One sweep of Lawson's flips towards the Delaunay triangulation. Returns whether any was made.
  bool flip() {
    bool flipped = false;
    for (const auto& [edge, unused] : std::vector(facing_.begin(), facing_.end())) {
      const auto [a, b] = edge;
      if (a > b || !facing_.contains({a, b}) || !facing_.contains({b, a})) continue;
      const int c = facing_[{a, b}], d = facing_[{b, a}];
      const auto& p = points_;
      if (!(cotangent(p[c], p[a], p[b]) + cotangent(p[d], p[b], p[a]) < -1e-3f)) continue;
      if (twice_area(p[a], p[d], p[c]) <= 0 || twice_area(p[b], p[c], p[d]) <= 0) continue;
      if (facing_.contains({c, d}) || facing_.contains({d, c})) continue;
      facing_.erase({a, b}), facing_.erase({b, a});
      add({a, d, c}), add({b, c, d});
      flipped = true;
    }
    return flipped;
  }

  std::vector<Triangle> triangles() const {
    std::vector<Triangle> all;
    for (const auto& [edge, corner] : facing_) {
      const auto [a, b] = edge;
      if (a < b && a < corner) all.push_back({a, b, corner});
    }
    return all;
  }

 private:
  void add(const Triangle& corners) {
    for (int k = 0; k < 3; ++k) facing_[{corners[k], corners[(k + 1) % 3]}] = corners[(k + 2) % 3];
  }

  bool is_ear(const Triangle& ear, const std::vector<int>& left) const {
    const Point &a = points_[ear[0]], &b = points_[ear[1]], &c = points_[ear[2]];
    return twice_area(a, b, c) > 0 && std::ranges::none_of(left, [&](int other) {
             const Point& p = points_[other];
             return std::ranges::count(ear, other) == 0 && twice_area(a, b, p) >= 0 &&
                    twice_area(b, c, p) >= 0 && twice_area(c, a, p) >= 0;
           });
  }

  std::vector<Point>& points_;
  std::map<std::pair<int, int>, int> facing_;
};

}  // namespace

std::vector<Triangle> triangulate_polygon(std::vector<Point>& points, float spacing) {
  Triangulation triangulation(points);
  if (!triangulation.clip_ears()) return {};
  for (int round = 0; round < 10; ++round) {
    for (int sweep = 0; sweep < 8 && triangulation.flip();) ++sweep;
    if (!triangulation.split(spacing * spacing)) break;
  }
  return triangulation.triangles();
}

}  // namespace limbwise::face
