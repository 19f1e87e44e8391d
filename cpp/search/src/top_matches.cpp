#include "search/src/top_matches.hpp"

#include <bit>
#include <map>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::search {
namespace {

const PassageRecord& record_of(const SeriesView& series, std::int64_t step) {
  const auto after =
      std::ranges::upper_bound(series.passage_records, step, {}, &PassageRecord::first);
  require(
      after != series.passage_records.begin() && after[-1].first >= 0 && after[-1].first <= step,
      "the library's features are damaged");
  return after[-1];
}

}  // namespace

TopMatches::TopMatches(const SeriesView& series, const Query& query, const SearchOptions& options)
    : series_(series),
      query_(query),
      options_(options),
      // Slightly over, since `best` applies the distance itself.
      limit_(std::min<double>(1.001 * query.cost_at(options.max_distance), kInfiniteCost / 2)) {}

std::size_t TopMatches::cell_size(std::size_t rows) {
  return std::bit_ceil(2 * std::max<std::size_t>(2 * rows - 1, kMinSeparation));
}

TopMatches::Cell TopMatches::cell_around(std::size_t step, std::size_t first) const {
  // Where matches may overlap, any k ends are k matches, so cells can be small.
  if (!options_.apart) return {step + kBlock, false};
  const std::size_t size = cell_size(query_.rows().size());
  const std::size_t start = step - (step - first) % size, end = start + size;
  const PassageRecord& own = record_of(series_, step);
  const bool is_last = &own == &series_.passage_records.back();
  const std::size_t next = is_last ? series_.steps.size() : (&own)[1].first;
  return {std::clamp(next, step + 1, end), std::size_t(own.first) >= start && next <= end};
}

void TopMatches::tighten_limit(float cost) {
  if (cost > limit()) return;
  const std::size_t needed = options_.apart ? 2 * options_.count - 1 : options_.count;
  best_cells_.push(cost);
  if (best_cells_.size() > needed) best_cells_.pop();
  if (best_cells_.size() == needed) limit_.store(best_cells_.top(), std::memory_order_relaxed);
}

void TopMatches::prune() {
  std::erase_if(candidates_, [most = limit()](const Candidate& one) { return one.cost > most; });
  prune_at_ = 2 * candidates_.size() + 64;
}

void TopMatches::offer(std::span<const BlockEnds> found, std::size_t mirrored, std::size_t origin,
                       std::size_t first) {
  const auto step_of = [&](const BlockEnds& ends) { return origin + ends.block * kBlock; };
  std::size_t next[2] = {0, mirrored};
  const std::size_t end[2] = {mirrored, found.size()};
  for (int side = 0; side < 2; ++side) {
    while (next[side] < end[side] && step_of(found[next[side]]) < first) ++next[side];
  }
  const std::size_t own[2] = {next[0], next[1]};

  const std::lock_guard lock(mutex_);
  while (next[0] < end[0] || next[1] < end[1]) {
    const Cell cell = cell_around(std::min(next[0] < end[0] ? step_of(found[next[0]]) : SIZE_MAX,
                                           next[1] < end[1] ? step_of(found[next[1]]) : SIZE_MAX),
                                  first);
    float least = kInfiniteCost;
    for (int side = 0; side < 2; ++side) {
      for (std::size_t& i = next[side]; i < end[side] && step_of(found[i]) < cell.end; ++i) {
        least = std::min(least, found[i].least);
      }
    }
    tighten_limit(least);
    if (cell.is_whole_passage) tighten_limit(least);
  }
  const float most = limit();
  for (int side = 0; side < 2; ++side) {
    for (const BlockEnds& ends : body::Run{own[side], end[side]}.of(found)) {
      for (int j = 0; j < kBlock && ends.least <= most; ++j) {
        if (ends.costs[j] > most) continue;
        const std::uint32_t length = ends.block * kBlock + j - ends.starts[j] + 1;
        candidates_.push_back({ends.costs[j], step_of(ends) + j, side == 1, length});
      }
    }
  }
  if (candidates_.size() > prune_at_) prune();
}

std::vector<Match> TopMatches::best() {
  prune();
  std::sort(candidates_.begin(), candidates_.end());
  std::vector<Match> matches;
  std::map<std::size_t, std::size_t> taken;  // From last step to first.
  for (const Candidate& one : candidates_) {
    const double distance = query_.distance(one.cost);
    if (matches.size() == options_.count || distance > options_.max_distance) break;
    const PassageRecord& place = record_of(series_, one.last);
    if (options_.apart) {
      const std::size_t claimed = std::max<std::size_t>(one.length, kMinSeparation);
      const std::size_t first =
          one.last + 1 - std::min<std::size_t>(claimed, one.last + 1 - place.first);
      const auto next = taken.lower_bound(first);
      if (next != taken.end() && next->second <= one.last) continue;
      taken.emplace_hint(next, one.last, first);
    }
    const body::Run steps{one.last + 1 - one.length, one.last + 1};
    const auto time_of = [&](std::size_t step) {
      return std::min(place.start + (step - place.first) / kRate, place.end);
    };
    matches.push_back(
        {place.clip, time_of(steps.first), time_of(one.last), distance, one.mirrored, steps});
  }
  return matches;
}

}  // namespace limbwise::search
