#include "segmentation/src/blobs.hpp"

#include <cstring>

#include "limbwise/regions/disjoint_sets.hpp"

namespace limbwise::segment {

void Blob::add(const Run& run) {
  if (runs.empty()) box = {run.left, run.y, run.right, run.y + 1};
  box = {std::min(box.left, run.left), std::min(box.top, run.y), std::max(box.right, run.right),
         std::max(box.bottom, run.y + 1)};
  area += run.right - run.left;
  runs.push_back(run);
}

std::vector<Blob> find_blobs(const Mask& mask) {
  std::vector<Run> runs;
  for (int y = 0; y < mask.height(); ++y) {
    const std::uint8_t* row = mask[y];
    const auto next = [&](int value, int from) {
      const void* found = std::memchr(row + from, value, mask.width() - from);
      return found ? int(static_cast<const std::uint8_t*>(found) - row) : mask.width();
    };
    for (int x = next(1, 0); x < mask.width(); x = next(1, runs.back().right)) {
      runs.push_back({y, x, next(0, x)});
    }
  }
  regions::DisjointSets sets(runs.size());
  for (std::size_t i = 0, first = 0; i < runs.size(); ++i) {
    const Run& run = runs[i];
    while (std::pair(runs[first].y, runs[first].right) < std::pair(run.y - 1, run.left)) ++first;
    for (std::size_t j = first; runs[j].y < run.y && runs[j].left <= run.right; ++j)
      sets.join(i, j);
  }
  const std::vector<regions::Label> labels = std::move(sets).numbered();
  std::vector<Blob> blobs;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (std::size_t(labels[i]) == blobs.size()) blobs.emplace_back();
    blobs[labels[i]].add(runs[i]);
  }
  return blobs;
}

void paint(const Blob& blob, std::uint8_t value, Mask& mask) {
  for (const auto& [y, left, right] : blob.runs) std::fill(mask[y] + left, mask[y] + right, value);
}

Mask dilated(Mask mask, int reach) {
  const int width = mask.width();
  Mask tall(width, mask.height());
  for (int step = 0; step < reach; ++step) {
    for (int y = 0; y < mask.height(); ++y) {
      const std::uint8_t *above = mask[y - 1], *row = mask[y], *below = mask[y + 1];
      std::uint8_t* to = tall[y];
      for (int x = 0; x < width; ++x) to[x] = above[x] | row[x] | below[x];
    }
    for (int y = 0; y < mask.height(); ++y) {
      const std::uint8_t* row = tall[y];
      std::uint8_t* to = mask[y];
      for (int x = 0; x < width; ++x) to[x] = row[x - 1] | row[x] | row[x + 1];
    }
  }
  return mask;
}

}  // namespace limbwise::segment
