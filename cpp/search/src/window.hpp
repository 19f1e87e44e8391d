// One thread's workspace: a stretch of the series, which any number of queries are aligned with.
#pragma once

#include <memory>

#include "limbwise/search/query.hpp"
#include "search/src/subsequence_dtw_kernel.hpp"

namespace limbwise::search {

/// A query as the kernels read it.
struct PackedQuery {
  explicit PackedQuery(const Query& query);

  std::vector<PackedRow> rows;
  std::vector<Box> bands, means;
  std::vector<BandWeights> band_weights;
  Step weights;
  std::int16_t pair_weights[kBoxBytes / 2];
};

class Window {
 public:
  Window(int most_blocks, int most_rows);

  /// The steps must be whole blocks, and outlive the calls to `align`.
  void move_to(const SeriesView& series, body::Run steps);

  /// Appends the blocks in which an alignment ends within the limit. Blocks and starts count from
  /// the window's first.
  void align(const PackedQuery& query, float limit, std::vector<BlockEnds>& found);

 private:
  /// Aligned memory that lives as long as the window, and is not cleared.
  template <class T>
  T* allocate(std::size_t count);

  void tighten(const PackedQuery& query);

  std::vector<std::unique_ptr<std::byte[]>> memory_;
  Box *transposed_, *widened_;
  bool is_widened_ = false;
  Step weights_{};  // The latest query's.
  BlockEnds* ends_;
  BoundJob bound_job_{};
  AlignJob align_job_{};
};

}  // namespace limbwise::search
