#include "search/src/window.hpp"

#include "limbwise/search/subsequence_dtw.hpp"

namespace limbwise::search {
namespace {

constexpr std::size_t kCacheLine = 64;

// Sums past 2^24 are rounded, and the two passes add in different orders. This covers the longest
// query's rounding, so that a lower bound never rules out a cost that is just within the limit.
constexpr float kRoundingAllowance = 1.002f;

// A second bound repays its cost where the first leaves this share of the blocks.
constexpr float kLooseShare = 0.4f;

Box box_around_mean(std::span<const Step> steps) {
  Box box;
  for (int d = 0; d < kStepBytes; ++d) {
    unsigned sum = 0;
    for (const Step& step : steps) sum += step.values[d] + 128;
    box.low[d] = sum / steps.size();
    box.high[d] = (sum + steps.size() - 1) / steps.size();
  }
  return box;
}

/// In a dimension that is not compared, the box touches every other.
Box masked(Box box, const Step& mask) {
  for (int d = 0; d < kStepBytes; ++d) {
    box.low[d] &= mask.values[d];
    box.high[d] |= ~mask.values[d];
  }
  return box;
}

}  // namespace

PackedQuery::PackedQuery(const Query& query)
    : mask(query.mask()), parts(static_cast<int>(query.parts().to_ulong())) {
  const std::span<const Step> steps = query.rows();
  for (const Step& step : steps) {
    PackedRow& row = rows.emplace_back();
    for (int d = 0; d < kDimensions; ++d) {
      const bool in_full_word = d < kDimensions / 4 * 4;
      row.values[in_full_word ? d / 4 * 4 + d % 2 * 2 + d % 4 / 2 : d] = -2 * step.values[d];
      row.square += step.values[d] * step.values[d];
    }
  }
  for (std::size_t first = 0; first < steps.size(); first += kBand) {
    const auto band = steps.subspan(first, std::min<std::size_t>(kBand, steps.size() - first));
    bands.push_back(masked(box_around(band), mask));
    means.push_back(masked(box_around_mean(band), mask));
  }
}

template <class T>
T* Window::allocate(std::size_t count) {
  std::size_t room = count * sizeof(T) + kCacheLine;
  void* start = memory_.emplace_back(new std::byte[room]).get();
  return static_cast<T*>(std::align(kCacheLine, count * sizeof(T), start, room));
}

Window::Window(int most_blocks, int most_rows) {
  const int blocks = (most_blocks / kBoxGroup + 3) * kBoxGroup, steps = blocks * kBlock;
  bound_job_.transposed = transposed_ = allocate<Box>(blocks);
  widened_ = allocate<Box>(blocks);
  ends_ = allocate<BlockEnds>(blocks);
  align_job_.lower_bounds = bound_job_.table = allocate<float>((most_rows / kBand + 2L) * blocks);
  align_job_.stride = bound_job_.stride = blocks;
  bound_job_.gaps = allocate<float>(blocks);
  std::fill_n(bound_job_.gaps, blocks, 0);
  bound_job_.live_groups = allocate<int>(blocks);

  align_job_.penalty = kWarpPenalty;
  align_job_.max_compression = kMaxCompression;
  align_job_.infinite_cost = kInfiniteCost;
  align_job_.tiles = allocate<Tile>(blocks);
  align_job_.tile_parts = allocate<int>(blocks);
  const auto cells = [&] {
    return Cells{allocate<float>(steps) + kBlock, allocate<std::int32_t>(steps) + kBlock};
  };
  for (int i = 0; i < 2; ++i) {
    align_job_.edges[i] = cells();
    std::fill_n(align_job_.edges[i].costs - kBlock, steps, kInfiniteCost);
    align_job_.inner[i] = cells();
    align_job_.runs[i] = allocate<BlockRun>(blocks);
  }
  for (float*& distances : align_job_.distances) distances = allocate<float>(steps);
}

void Window::move_to(const SeriesView& series, body::Run steps) {
  const int blocks = align_job_.blocks = bound_job_.blocks = steps.size() / kBlock;
  align_job_.steps = &series.steps[steps.first];
  is_widened_ = false;
  std::fill_n(align_job_.tile_parts, blocks, 0);
  LIMBWISE_DISPATCH(transpose_boxes)(&series.boxes[steps.first / kBlock], blocks, transposed_);
}

void Window::tighten(const PackedQuery& query) {
  BoundJob job = bound_job_;
  const auto is_live = [&](float bound) { return bound <= job.limit; };
  if (job.rows == 1 ||
      std::count_if(job.table, job.table + job.blocks, is_live) < kLooseShare * job.blocks) {
    return;
  }
  if (!is_widened_) LIMBWISE_DISPATCH(widen_boxes)(transposed_, job.blocks, widened_);
  is_widened_ = true;
  job.transposed = widened_;
  job.bands = query.means.data();
  LIMBWISE_DISPATCH(tighten_costs)(job);
}

void Window::align(const PackedQuery& query, float limit, std::vector<BlockEnds>& found) {
  align_job_.rows = bound_job_.rows = query.rows.size();
  align_job_.limit = bound_job_.limit = limit * kRoundingAllowance;
  bound_job_.bands = query.bands.data();
  if (!LIMBWISE_DISPATCH(bound_costs)(bound_job_)) return;
  tighten(query);
  align_job_.query = query.rows.data();
  align_job_.mask = &query.mask;
  align_job_.parts = query.parts;
  const int count = LIMBWISE_DISPATCH(align_window)(align_job_, ends_);
  found.insert(found.end(), ends_, ends_ + count);
}

}  // namespace limbwise::search
