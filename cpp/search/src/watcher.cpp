#include "limbwise/search/watcher.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::search {
namespace {

bool compete(const Match& a, const Match& b) {
  const double shared = std::min(a.end, b.end) - std::max(a.start, b.start);
  return shared >= kSuppressionOverlap * std::min(a.end - a.start, b.end - b.start);
}

}  // namespace

Watcher::Watcher(std::span<const Query> movements, std::span<const std::int64_t> labels,
                 const WatchOptions& options)
    : options_(options) {
  check_fields(options);
  require(labels.size() == movements.size(), "each movement needs one label");
  for (const Query& query : movements) {
    const std::vector<Cell> column(query.rows().size());
    movements_.push_back({labels[movements_.size()],
                          sides_of(query.with(Weighting::kEven), options.mirror),
                          std::vector<Columns>(1 + options.mirror, {column, column, column})});
    longest_match_ = std::max(longest_match_, 2 * column.size());
  }
}

std::vector<Match> Watcher::push(double time, const body::Pose& pose) {
  const std::lock_guard lock(mutex_);
  return take(describer_.push(time, pose));
}

std::vector<Match> Watcher::finish() {
  const std::lock_guard lock(mutex_);
  return take(describer_.finish());
}

std::vector<Match> Watcher::take(std::span<const LiveDescriber::TimedStep> timed_steps) {
  std::vector<Match> matches;
  for (const auto& timed : timed_steps) {
    if (steps_.size() >= 2 * longest_match_) {
      const std::size_t stale = steps_.size() - longest_match_;
      steps_.erase(steps_.begin(), steps_.begin() + stale);
      times_.erase(times_.begin(), times_.begin() + stale);
      forgotten_ += stale;
      std::erase_if(reported_, [&](auto& old) { return old.match.steps.end < forgotten_; });
    }
    steps_.push_back(quantise(timed.step));
    times_.push_back(timed.time);
    for (Movement& movement : movements_) {
      auto& [label, sides, columns] = movement;
      for (std::size_t side = 0; side < sides.size(); ++side) {
        consider(movement, side, advance(sides[side], columns[side]));
        if (!timed.ends_passage) continue;
        for (auto& column : columns[side]) std::ranges::fill(column, Cell{});
      }
    }
    report(timed.ends_passage, matches);
  }
  return matches;
}

Watcher::Cell Watcher::advance(const Query& side, Columns& columns) const {
  std::rotate(columns.begin(), columns.end() - 1, columns.end());
  auto& [now, before, earlier] = columns;
  now[0] = {side.cost(0, steps_.back()), forgotten_ + steps_.size() - 1};
  for (std::size_t row = 1; row < now.size(); ++row) {
    const bool skips = row % kMaxCompression == 0 || earlier[row - 1].cost < now[row - 1].cost;
    Cell warp = skips ? earlier[row - 1] : now[row - 1];
    warp.cost += kWarpPenalty;
    now[row] = warp.cost < before[row - 1].cost ? warp : before[row - 1];
    now[row].cost += side.cost(row, steps_.back());
  }
  return now.back();
}

void Watcher::consider(const Movement& movement, std::size_t side, Cell end) {
  const std::vector<Query>& sides = movement.sides;
  const double distance = sides[side].distance(end.cost);
  if (distance > options_.max_distance) return;
  const std::size_t start = end.start - forgotten_;
  const Candidate seen{{movement.label,
                        times_[start],
                        times_.back(),
                        distance,
                        side == 1,
                        {end.start, forgotten_ + steps_.size()}},
                       distance / distance_if_still(sides, std::span(steps_).subspan(start))};
  if (!(seen.rank < kBetterThanStill)) return;

  const auto competes = [&](const Candidate& other) { return compete(seen.match, other.match); };
  const auto beats = [&](const Candidate& other) {
    return competes(other) && other.rank <= seen.rank;
  };
  const auto settles = [&](const Candidate& other) {
    return beats(other) || (competes(other) && other.match.clip == seen.match.clip);
  };
  if (std::ranges::any_of(waiting_, beats) || std::ranges::any_of(reported_, settles)) return;
  std::erase_if(waiting_, competes);
  waiting_.push_back(seen);
}

/// Whether another movement began by the match's middle, and so far fits at least as well.
bool Watcher::may_be_beaten(const Match& match) const {
  const std::size_t middle = match.steps.first + match.steps.size() / 2;
  for (const auto& [label, sides, columns] : movements_) {
    for (std::size_t side = 0; side < sides.size() && label != match.clip; ++side) {
      const std::vector<Cell>& now = columns[side][0];
      const double cost_of_row = sides[side].cost_at(match.distance) / now.size();
      for (std::size_t row = 0; row + 1 < now.size(); ++row) {
        if (now[row].start <= middle && now[row].cost <= (row + 1) * cost_of_row) return true;
      }
    }
  }
  return false;
}

void Watcher::report(bool everything, std::vector<Match>& matches) {
  const auto is_settled = [&](const Match& match) {
    const double waited = times_.back() - match.end;
    return waited >= options_.patience && (waited >= kLongestWait || !may_be_beaten(match));
  };
  while (!waiting_.empty() && (everything || is_settled(waiting_.front().match))) {
    matches.push_back(waiting_.front().match);
    reported_.push_back(waiting_.front());
    waiting_.erase(waiting_.begin());
  }
}

}  // namespace limbwise::search
