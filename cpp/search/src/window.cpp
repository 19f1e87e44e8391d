#include "search/src/window.hpp"

#include <numeric>

#include "limbwise/search/subsequence_dtw.hpp"

namespace limbwise::search {
namespace {

constexpr std::size_t kCacheLine = 64;

// Sums past 2^24 are rounded, and the two passes add in different orders. This covers the longest
// query's rounding, so that a lower bound never rules out a cost that is just within the limit.
constexpr float kRoundingAllowance = 1.002f;

// A second bound repays its cost where the first leaves this share of the blocks.
constexpr float kLooseShare = 0.4f;

Box box_around_mean(std::span<const Step> steps, std::span<const float> weights, float total) {
  constexpr float kSlack = 0.01f;  // For rounding.
  float means[kBoxBytes] = {};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const float share = weights[i] / total;
    for (int d = 0; d < kBoxBytes; ++d) means[d] += share * (steps[i].values[d] + 128);
  }
  Box box;
  for (int d = 0; d < kBoxBytes; ++d) {
    box.low[d] = static_cast<int>(means[d] - kSlack);
    box.high[d] = std::min(static_cast<int>(means[d] + kSlack) + 1, 255);
  }
  return box;
}

/// In a dimension that is not compared, the box touches every other.
Box masked(Box box, const Step& weights) {
  for (int d = 0; d < kBoxBytes; ++d) {
    box.low[d] = weights.values[d] ? box.low[d] : 0;
    box.high[d] = weights.values[d] ? box.high[d] : 255;
  }
  return box;
}

PackedRow packed(const Step& step, const Step& weights, float row_weight) {
  PackedRow row{{}, 0, row_weight};
  for (int d = 0; d < kDimensions; ++d) {
    const bool in_full_word = d < kDimensions / 4 * 4;
    const int weighted = weights.values[d] * step.values[d];
    row.values[in_full_word ? d / 4 * 4 + d % 2 * 2 + d % 4 / 2 : d] = -2 * weighted;
    row.square += weighted * step.values[d];
  }
  return row;
}

}  // namespace

PackedQuery::PackedQuery(const Query& query) : weights(query.weights()) {
  for (int d = 0; d < kBoxBytes; d += 2) {
    const auto [least, most] = std::minmax(weights.values[d], weights.values[d + 1]);
    pair_weights[d / 2] = least ? least : most;
  }
  const std::span<const Step> steps = query.rows();
  const std::span<const float> row_weights = query.row_weights();
  rows.reserve(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    rows.push_back(packed(steps[i], weights, row_weights[i]));
  }
  for (std::size_t first = 0; first < steps.size(); first += kBand) {
    const body::Run band{first, std::min(first + kBand, steps.size())};
    const auto own = band.of(row_weights);
    const float later = std::accumulate(own.begin() + 1, own.end(), 0.0f);
    band_weights.push_back({own[0], later});
    bands.push_back(masked(box_around(band.of(steps)), weights));
    means.push_back(masked(box_around_mean(band.of(steps), own, own[0] + later), weights));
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
  align_job_.tile_ids = allocate<std::uint64_t>(blocks);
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
  std::fill_n(align_job_.tile_ids, blocks, 0);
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
  bound_job_.band_weights = query.band_weights.data();
  bound_job_.pair_weights = query.pair_weights;
  if (!LIMBWISE_DISPATCH(bound_costs)(bound_job_)) return;
  tighten(query);
  align_job_.query = query.rows.data();
  align_job_.weights = &query.weights;
  align_job_.weights_id += !std::ranges::equal(weights_.values, query.weights.values);
  weights_ = query.weights;
  const int count = LIMBWISE_DISPATCH(align_window)(align_job_, ends_);
  found.insert(found.end(), ends_, ends_ + count);
}

}  // namespace limbwise::search
