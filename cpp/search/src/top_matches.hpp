// The alignments that may be among one query's best, and the cost past which none can be.
//
// A better match can displace several worse ones, so the k-th best so far is no safe limit. The
// series is therefore cut into cells at least twice as long as any match. No match can overlap the
// best of two cells that are not neighbours, and among 2k - 1 cells, k are not neighbours. So the
// answer has k matches that cost no more than the best of the (2k - 1)-th best cell.
// Cells also end where passages do. One that holds a whole passage has no neighbours, so it counts
// twice: among short clips, the limit is simply the k-th best clip's cost.
#pragma once

#include <atomic>
#include <mutex>
#include <queue>

#include "limbwise/search/subsequence_dtw.hpp"
#include "search/src/subsequence_dtw_kernel.hpp"

namespace limbwise::search {

/// Any number of threads may offer at once.
class TopMatches {
 public:
  TopMatches(const SeriesView& series, const Query& query, const SearchOptions& options);

  /// The steps in a cell, a power of two, for a query of so many rows.
  static std::size_t cell_size(std::size_t rows);

  float limit() const { return limit_.load(std::memory_order_relaxed); }

  /// What a window that begins at step `origin` found: from index `mirrored` on, for the mirror
  /// image. Ends before step `first`, where a cell begins, are another window's.
  void offer(std::span<const BlockEnds> found, std::size_t mirrored, std::size_t origin,
             std::size_t first);

  std::vector<Match> best();

 private:
  struct Candidate {
    float cost;
    std::size_t last;
    bool mirrored;
    std::uint32_t length;

    auto operator<=>(const Candidate&) const = default;
  };

  struct Cell {
    std::size_t end;
    bool is_whole_passage;
  };

  Cell cell_around(std::size_t step, std::size_t first) const;
  void tighten_limit(float cost);
  void prune();

  const SeriesView& series_;
  const Query& query_;
  const SearchOptions& options_;
  std::atomic<float> limit_;
  std::mutex mutex_;
  std::priority_queue<float> best_cells_;
  std::vector<Candidate> candidates_;
  std::size_t prune_at_ = 0;
};

}  // namespace limbwise::search
