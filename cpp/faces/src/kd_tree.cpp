#include "faces/src/kd_tree.hpp"

#include <algorithm>

#include "limbwise/runtime/interruption.hpp"

namespace limbwise::face {

KdTree::KdTree(std::span<const Point> points) {
  entries_.reserve(points.size());
  for (int i = 0; i < std::ssize(points); ++i) {
    if (points[i].allFinite()) entries_.push_back({points[i], i});
  }
  cuts_.resize(2 * entries_.size() / kLeaf + 2);
  divide(0, 0, static_cast<int>(entries_.size()));
}

void KdTree::divide(int node, int first, int last) {
  if (last - first <= kLeaf) return;
  if (last - first > 100'000) runtime::checkpoint();
  Point low = entries_[first].place, high = low;
  for (int i = first; i < last; i += 1 + (last - first) / 32) {
    low = low.cwiseMin(entries_[i].place), high = high.cwiseMax(entries_[i].place);
  }
  int axis;
  (high - low).maxCoeff(&axis);
  const int middle = (first + last) / 2;
  const auto begin = entries_.begin();
  std::nth_element(
      begin + first, begin + middle, begin + last,
      [axis](const Entry& a, const Entry& b) { return a.place[axis] < b.place[axis]; });
  cuts_[node] = {entries_[middle].place[axis], axis};
  divide(2 * node + 1, first, middle);
  divide(2 * node + 2, middle, last);
}

void KdTree::nearest(const Point& place, std::size_t count, Found& found) const {
  found.clear();
  float reach = INFINITY;
  search(place, reach, [&](int index, float squared) {
    if (found.size() < count) found.emplace_back();
    std::size_t slot = found.size() - 1;
    for (; slot > 0 && found[slot - 1].first > squared; --slot) found[slot] = found[slot - 1];
    found[slot] = {squared, index};
    if (found.size() == count) reach = found.back().first;
  });
}

}  // namespace limbwise::face
