// Pictures at the working size.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "limbwise/runtime/threads.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::segment {

/// One value a pixel. Rows beyond the picture repeat the nearest, and each row has a spare pixel at
/// either end, so filters need no special case at the edges.
template <class T>
class Plane {
 public:
  Plane() = default;
  Plane(int width, int height, T value = {})
      : width_(width), height_(height), values_(std::size_t(width + 2) * height, value) {}

  int width() const { return width_; }
  int height() const { return height_; }
  bool empty() const { return values_.empty(); }
  T* operator[](int y) { return &values_[start(y)]; }
  const T* operator[](int y) const { return &values_[start(y)]; }

  void fill(T value) { std::ranges::fill(values_, value); }
  /// Copies a row's ends into its spare pixels.
  void pad(int y) {
    T* row = (*this)[y];
    row[-1] = row[0], row[width_] = row[width_ - 1];
  }

 private:
  std::size_t start(int y) const {
    return std::size_t(std::clamp(y, 0, height_ - 1)) * (width_ + 2) + 1;
  }

  int width_ = 0, height_ = 0;
  std::vector<T> values_;
};

using Mask = Plane<std::uint8_t>;

/// Luma from 0 to 255, then blue and red chroma around 0.
struct Colours : std::array<Plane<float>, 3> {
  Colours() = default;
  Colours(int width, int height) { fill(Plane<float>(width, height)); }

  int width() const { return front().width(); }
  int height() const { return front().height(); }
  /// The largest difference of any channel between two pixels.
  float step(int x, int y, int to_x, int to_y) const {
    float largest = 0;
    for (const auto& plane : *this) {
      largest = std::max(largest, std::abs(plane[y][x] - plane[to_y][to_x]));
    }
    return largest;
  }
};

/// Calls `task(y)` for each row, on several threads if there are enough pixels to pay for them.
template <class Task>
void for_rows(int width, int height, Task task) {
  // Half a millisecond's work. With less, waiting for a busy core costs more than it can save.
  constexpr int kPixelsForAThread = 200'000;
  const int parts = std::max(width * height / kPixelsForAThread, 1);
  runtime::parallel_each(height, (height + parts - 1) / parts, task);
}

}  // namespace limbwise::segment
