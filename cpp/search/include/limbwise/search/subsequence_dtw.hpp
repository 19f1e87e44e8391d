// Subsequence dynamic time warping (Müller 2007) of query rows i against series steps j:
//   D[i, j] = cost(row i, step j) + min(D[i-1, j-1], D[i-1, j] + penalty, D[i-1, j-2] + penalty)
// So every alignment sums the same number of costs, and a row of D depends only on the one before.
// Lower bounds from bounding boxes prune the table without changing the answer.
// python/limbwise/reference/dtw.py is the same in plain NumPy, with no pruning.
#pragma once

#include "limbwise/search/query.hpp"

namespace limbwise::search {

inline constexpr float kWarpPenalty = 323 * kEvenWeight;  ///< 0.02 of a direction's squared length.

/// Each row whose number is a multiple of this must advance, so that no movement shrinks to a pose:
/// a match is at most this many times shorter than its query.
inline constexpr int kMaxCompression = 4;

/// Costs from here up belong to alignments that cross a barrier.
inline constexpr float kInfiniteCost = 1e20f;

/// The ends of two matches in one passage are at least this many steps apart.
inline constexpr int kMinSeparation = 8;

struct Match {
  std::int64_t clip;
  double start, end;  ///< Seconds, on the clip's own clock.
  double distance;    ///< See `Query::distance`.
  bool mirrored;      ///< The clip does it with the other side of the body.
  body::Run steps;    ///< In the series.
};

struct SearchOptions {
  std::size_t count = 10;
  bool mirror = true;
  double max_distance = INFINITY;
  /// False lets matches overlap, so that neighbouring poses of one clip all count.
  bool apart = true;
  /// The steps to search, as ordered runs of whole passages. By default, all.
  std::optional<std::span<const body::Run>> within = std::nullopt;
};

/// The exact best matches of each query, best first; of equals, the earliest. Each is the best
/// alignment that ends where it does, and overlaps no better match.
std::vector<std::vector<Match>> best_matches(const SeriesView& series,
                                             std::span<const Query> queries,
                                             const SearchOptions& options = {});

/// `best_matches` for each frame as a pose alone. A frame with no torso has none.
std::vector<std::vector<Match>> nearest_poses(const SeriesView& series,
                                              std::span<const body::Pose> poses, Parts parts,
                                              const SearchOptions& options);

}  // namespace limbwise::search
