// The undirected half of a chain graph: regions, and the borders between those that touch.
// The regions may be parts of an image, of a mesh, or of anything else.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace limbwise::regions {

inline constexpr int kMaxChannels = 4;

/// A region's number, from 0.
using Label = std::int32_t;
inline constexpr Label kNoRegion = -1;

/// Weighted moments of the values in a region. Channels that are not used stay zero.
struct Region {
  double area = 0;
  std::array<double, kMaxChannels> sums{};
  double squares = 0;  ///< Summed over the channels.

  /// Takes in one sample of at most `kMaxChannels` values.
  void add(std::span<const float> values, double weight = 1) {
    area += weight;
    for (std::size_t c = 0; c < values.size(); ++c) {
      sums[c] += weight * values[c];
      squares += weight * values[c] * values[c];
    }
  }
  void absorb(const Region& other) {
    area += other.area;
    for (int c = 0; c < kMaxChannels; ++c) sums[c] += other.sums[c];
    squares += other.squares;
  }
  double mean(int channel) const { return sums[channel] / area; }
};

struct Border {
  Label a, b;
  float length;
  float contrast;  ///< The step in value across the border, summed over its length.
};

struct Graph {
  std::vector<Region> regions;
  std::vector<Border> borders;
};

/// Items (pixels, or the regions of a finer graph) divided into the regions of `graph`.
struct Partition {
  std::vector<Label> labels;
  Graph graph;
};

/// Throws unless areas and lengths are positive, all is finite, and borders join existing regions.
void check(const Graph& graph);

/// Leaves one border for each pair of different regions, with `a < b`, ordered by `a` and then `b`.
void pool_borders(Graph& graph);

}  // namespace limbwise::regions
