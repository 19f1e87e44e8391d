#include "limbwise/search/warping_path.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::search {
namespace {

using Eigen::Index;
using Columns = Eigen::Map<const Eigen::MatrixXd>;  // One for each row of a series.

constexpr Index kCellsPerRow = 64;  // A table with more for each row of both series is coarsened.
constexpr Index kCoarser = 4;
constexpr Index kReach = 6;  // Coarse rows either side of the coarse path.

enum Move : std::uint8_t { kBoth, kOnlyA, kOnlyB };

/// The rows of `b` that one row of `a` may meet.
struct Band {
  Index first, end;
};

Eigen::MatrixXd coarse(const Columns& series) {
  Eigen::MatrixXd means =
      Eigen::MatrixXd::Zero(series.rows(), (series.cols() + kCoarser - 1) / kCoarser);
  for (Index i = 0; i < series.cols(); ++i) {
    const Index block = i / kCoarser;
    means.col(block) += series.col(i) / std::min(kCoarser, series.cols() - block * kCoarser);
  }
  return means;
}

std::vector<Band> bands_around(const WarpingPath& path, Index rows, Index columns) {
  std::vector<Band> bands;
  for (Index row = 0, low = 0, high = 0; row < rows; ++row) {
    while (path[low][0] < row / kCoarser - kReach) ++low;
    while (high + 1 < std::ssize(path) && path[high + 1][0] <= row / kCoarser + kReach) ++high;
    bands.push_back({std::max<Index>(kCoarser * (path[low][1] - kReach), 0),
                     std::min(kCoarser * (path[high][1] + kReach + 1), columns)});
  }
  return bands;
}

WarpingPath in_bands(const Columns& a, const Columns& b, std::span<const Band> bands, bool within) {
  std::vector<Index> starts{0};
  for (const Band& band : bands) starts.push_back(starts.back() + band.end - band.first);
  std::vector<Move> moves(starts.back());
  // Entry j + 1 is the cheapest way to column j: in the row before, until this row replaces it.
  std::vector<double> costs(b.cols() + 1, within ? 0 : INFINITY);
  costs[0] = 0;
  runtime::PeriodicCheckpoint checkpoints(256);
  for (Index row = 0; row < a.cols(); ++row) {
    checkpoints.step();
    const auto [first, end] = bands[row];
    double diagonal = costs[first], left = INFINITY;
    for (Index j = first; j < end; ++j) {
      const double above = costs[j + 1];
      const double entering = std::min(diagonal, above + kPauseCost);
      const double best = std::min(entering, left + kPauseCost);
      moves[starts[row] + j - first] = best < entering ? kOnlyB : best < diagonal ? kOnlyA : kBoth;
      costs[j + 1] = left = best + (a.col(row) - b.col(j)).squaredNorm();
      diagonal = above;
    }
    std::fill(costs.begin() + (row ? bands[row - 1].first : 0), costs.begin() + first + 1,
              INFINITY);
    if (row == 0) std::fill(costs.begin() + end + 1, costs.end(), INFINITY);
  }

  WarpingPath path;
  Index column = within ? std::ranges::min_element(costs) - costs.begin() - 1 : b.cols() - 1;
  for (Index row = a.cols() - 1; row >= 0;) {
    path.push_back({row, column});
    const Move move = moves[starts[row] + column - bands[row].first];
    row -= move != kOnlyB;
    column -= move != kOnlyA;
  }
  std::ranges::reverse(path);
  return path;
}

WarpingPath warp(const Columns& a, const Columns& b, bool within, Index most_cells) {
  if (a.cols() * b.cols() <= most_cells) {
    return in_bands(a, b, std::vector(a.cols(), Band{0, b.cols()}), within);
  }
  const Eigen::MatrixXd few_a = coarse(a), few_b = coarse(b);
  const WarpingPath rough = warp({few_a.data(), few_a.rows(), few_a.cols()},
                                 {few_b.data(), few_b.rows(), few_b.cols()}, within, most_cells);
  return in_bands(a, b, bands_around(rough, a.cols(), b.cols()), within);
}

}  // namespace

WarpingPath warping_path(std::span<const double> a, std::span<const double> b,
                         std::ptrdiff_t dimensions, bool within) {
  for (const auto series : {a, b}) {
    require(dimensions > 0 && !series.empty() && series.size() % dimensions == 0,
            "a series to warp needs at least one whole row");
    require(std::ranges::all_of(series, [](double value) { return std::abs(value) < 1e100; }),
            "a series to warp holds a number that is missing or too large");
  }
  const Index rows = a.size() / dimensions, columns = b.size() / dimensions;
  return warp({a.data(), dimensions, rows}, {b.data(), dimensions, columns}, within,
              kCellsPerRow * (rows + columns));
}

}  // namespace limbwise::search
