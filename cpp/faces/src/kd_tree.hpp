// Nearest points, by a k-d tree. Ours, since nanoflann publishes no headers on PyPI.
#pragma once

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

class KdTree {
 public:
  /// Points that are NaN are left out.
  explicit KdTree(std::span<const Point> points);

  /// Calls `visit(index, squared distance)` for each point whose squared distance is under
  /// `reach`, which the visit may lower.
  template <class Visit>
  void search(const Point& place, float& reach, Visit&& visit) const {
    descend(0, 0, static_cast<int>(entries_.size()), place, reach, visit);
  }

  /// The nearest point within `distance` that `accepts`, or -1.
  template <class Suits>
  int nearest(const Point& place, float distance, Suits&& accepts) const {
    int best = -1;
    float reach = distance * distance;
    search(place, reach, [&](int index, float squared) {
      if (accepts(index)) best = index, reach = squared;
    });
    return best;
  }

  /// The `count` nearest as (squared distance, index), nearest first.
  using Found = std::vector<std::pair<float, int>>;
  void nearest(const Point& place, std::size_t count, Found& found) const;

 private:
  static constexpr int kLeaf = 12;
  struct Entry {
    Point place;
    int index;
  };
  struct Cut {
    float value;
    int axis;
  };

  void divide(int node, int first, int last);

  template <class Visit>
  void descend(int node, int first, int last, const Point& place, float& reach,
               Visit& visit) const {
    while (last - first > kLeaf) {
      const int middle = (first + last) / 2;
      const float gap = place[cuts_[node].axis] - cuts_[node].value;
      if (gap < 0) {
        descend(2 * node + 1, first, middle, place, reach, visit);
        node = 2 * node + 2, first = middle;
      } else {
        descend(2 * node + 2, middle, last, place, reach, visit);
        node = 2 * node + 1, last = middle;
      }
      if (!(gap * gap < reach)) return;
    }
    for (int i = first; i < last; ++i) {
      const float squared = (entries_[i].place - place).squaredNorm();
      if (squared < reach) visit(entries_[i].index, squared);
    }
  }

  std::vector<Entry> entries_;
  std::vector<Cut> cuts_;
};

}  // namespace limbwise::face
