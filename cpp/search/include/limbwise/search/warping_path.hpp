// Dynamic time warping that returns its path, for two series in which either may pause:
//   D[i, j] = |a[i] - b[j]|² + min(D[i-1, j-1], D[i-1, j] + pause, D[i, j-1] + pause)
// A long pair is warped at a coarser rate first, and then only near that path (Salvador and Chan's
// FastDTW), so time and memory are linear in the length. subsequence_dtw.hpp finds where a movement
// is among many; this finds which moment is which.
// python/limbwise/reference/dtw.py has the whole table in plain NumPy.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace limbwise::search {

/// What a step costs in which only one side advances, for series of variance 1.
inline constexpr double kPauseCost = 0.03;

/// Pairs of rows, of `a` and of `b`, in order.
using WarpingPath = std::vector<std::array<std::ptrdiff_t, 2>>;

/// `a` and `b` are rows of `dimensions` finite numbers. The path goes from the first rows of both
/// to their last; with `within`, all of `a` is matched to any stretch of `b`.
WarpingPath warping_path(std::span<const double> a, std::span<const double> b,
                         std::ptrdiff_t dimensions, bool within = false);

}  // namespace limbwise::search
