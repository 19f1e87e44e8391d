#include "search/src/window.hpp"

#include "limbwise/search/subsequence_dtw.hpp"

namespace limbwise::search {
namespace {

constexpr std::size_t kCacheLine = 64;

// Sums past 2^24 are rounded, and the two passes add in different orders. This covers the longest
// query's rounding, so that a floor never rules out a cost that is just within the limit.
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
  bounding_.turned = turned_ = allocate<Box>(blocks);
  widened_ = allocate<Box>(blocks);
  ends_ = allocate<BlockEnds>(blocks);
  aligning_.floors = bounding_.table = allocate<float>((most_rows / kBand + 2L) * blocks);
  aligning_.stride = bounding_.stride = blocks;
  bounding_.gaps = allocate<float>(blocks);
  std::fill_n(bounding_.gaps, blocks, 0);
  bounding_.live_groups = allocate<int>(blocks);

  aligning_.penalty = kWarpPenalty;
  aligning_.most_squeeze = kMostSqueeze;
  aligning_.impossible = kImpossible;
  aligning_.tiles = allocate<Tile>(blocks);
  aligning_.tile_parts = allocate<int>(blocks);
  const auto cells = [&] {
    return Cells{allocate<float>(steps) + kBlock, allocate<std::int32_t>(steps) + kBlock};
  };
  for (int i = 0; i < 2; ++i) {
    aligning_.edges[i] = cells();
    std::fill_n(aligning_.edges[i].costs - kBlock, steps, kImpossible);
    aligning_.inner[i] = cells();
    aligning_.runs[i] = allocate<BlockRun>(blocks);
  }
  for (float*& distances : aligning_.distances) distances = allocate<float>(steps);
}

void Window::move_to(const SeriesView& series, body::Run steps) {
  const int blocks = aligning_.blocks = bounding_.blocks = steps.size() / kBlock;
  aligning_.steps = &series.steps[steps.first];
  is_widened_ = false;
  std::fill_n(aligning_.tile_parts, blocks, 0);
  LIMBWISE_DISPATCH(turn_boxes)(&series.boxes[steps.first / kBlock], blocks, turned_);
}

void Window::tighten(const PackedQuery& query) {
  Bounding job = bounding_;
  const auto is_live = [&](float floor) { return floor <= job.limit; };
  if (job.rows == 1 ||
      std::count_if(job.table, job.table + job.blocks, is_live) < kLooseShare * job.blocks) {
    return;
  }
  if (!is_widened_) LIMBWISE_DISPATCH(widen_boxes)(turned_, job.blocks, widened_);
  is_widened_ = true;
  job.turned = widened_;
  job.bands = query.means.data();
  LIMBWISE_DISPATCH(tighten_costs)(job);
}

void Window::align(const PackedQuery& query, float limit, std::vector<BlockEnds>& found) {
  aligning_.rows = bounding_.rows = query.rows.size();
  aligning_.limit = bounding_.limit = limit * kRoundingAllowance;
  bounding_.bands = query.bands.data();
  if (!LIMBWISE_DISPATCH(bound_costs)(bounding_)) return;
  tighten(query);
  aligning_.query = query.rows.data();
  aligning_.mask = &query.mask;
  aligning_.parts = query.parts;
  const int count = LIMBWISE_DISPATCH(align_window)(aligning_, ends_);
  found.insert(found.end(), ends_, ends_ + count);
}

}  // namespace limbwise::search
