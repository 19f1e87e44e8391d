#include "limbwise/measures/counter.hpp"

#include <utility>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/choice.hpp"
#include "measures/src/holds.hpp"
#include "measures/src/recent_walks.hpp"

namespace limbwise::measures {
namespace {

constexpr std::array<float, 3> kProminences = {9, 20, 42};  // Degrees.
constexpr int kKinds = kCurves - kSideCurves;  // A left and a right curve are one kind.
// Seconds.
constexpr double kShortestStep = 0.025, kLongestGap = 0.3, kSlowestStep = 1;
constexpr double kSettled = kLongestRest + 70;  // No repetition is longer than a minute.
constexpr double kSettleEvery = 10;
// A longer set is decided piece by piece, or a live count would slow down as it goes on.
constexpr double kLongestOpen = 200;
constexpr std::size_t kMostOpenSwings = 1000;

}  // namespace

struct Counter::State {
  const Catalogue& catalogue;
  History history = {};
  std::vector<SwingReader> readers = {};
  std::vector<SwingFinder> finders = {};
  /// For each prominence, kind of curve and way that it goes out.
  std::array<std::vector<Candidate>, kProminences.size() * kKinds * 2> families = {};
  HoldFinder holds{catalogue};
  RecentWalks walks = {};  // For the tally alone.
  std::vector<RepetitionSet> sets = {};
  std::vector<Swing> found = {};
  double latest = -INFINITY, kept = -INFINITY, step = kSlowestStep, next_settling = -INFINITY;
  double leg = NAN, counted_until = -INFINITY;
  bool may_go_on = false;  // The last set was decided while it was going on.
  int settled_count = 0;
  Tally tally = {};
  bool is_tallied = true;
  bool is_live = false;  // A tally has been asked for.

  void sort_found(std::size_t finder) {
    for (const Swing& swing : found) {
      if (swing.far_from < counted_until) continue;
      const int kind = swing.curve < kSideCurves ? swing.curve : swing.curve - kSideCurves;
      sort_into(families[2 * (finder / kCurves * kKinds + kind) + (swing.size > 0)], swing);
      is_tallied = false;
    }
    found.clear();
  }

  std::vector<RepetitionSet> choose(double before) const {
    std::vector<const Candidate*> candidates;
    for (const auto& family : families) {
      for (const Candidate& candidate : family) {
        if (candidate.end() <= before) candidates.push_back(&candidate);
      }
    }
    return choose_sets(candidates, catalogue, history);
  }

  /// What the set adds to the live count. Unless that is nothing, it names the tally.
  int tallied(const RepetitionSet& set) {
    const int count = walks.count(set);
    if (count > 0) tally.exercise = set.exercise;
    return count;
  }

  /// Decides among the candidates that ended before `time`, unless a later one overlaps them.
  void settle(double time) {
    for (double before = INFINITY; time < before;) {
      before = time;
      for (const auto& family : families) {
        for (const Candidate& candidate : family) {
          if (candidate.end() > before) time = std::min(time, candidate.start());
        }
      }
    }
    std::size_t open = 0;
    for (const auto& family : families) {
      for (const Candidate& candidate : family) open += candidate.swings().size();
    }
    const bool is_forced = time < latest - kLongestOpen && open > kMostOpenSwings;
    if (is_forced) time = INFINITY;
    for (RepetitionSet& set : choose(time)) {
      settled_count += tallied(set);
      const bool goes_on = std::exchange(may_go_on, false) && !sets.empty() &&
                           sets.back().exercise == set.exercise &&
                           set.repetitions[0].start - counted_until < kLongestRest;
      counted_until = set.repetitions.back().end;
      if (goes_on) {
        std::ranges::copy(set.repetitions, std::back_inserter(sets.back().repetitions));
      } else {
        sets.push_back(std::move(set));
      }
    }
    may_go_on |= is_forced;
    double earliest = std::min(time, latest);
    for (auto& family : families) {
      std::erase_if(family, [&](const Candidate& candidate) { return candidate.end() <= time; });
      for (const Candidate& candidate : family) earliest = std::min(earliest, candidate.start());
    }
    history.forget_movement_before(earliest - kLongestRest);
    walks.forget_before(earliest - kLongestRest);
  }
};

Counter::Counter(const Catalogue& catalogue) : state_(new State{catalogue}) {
  for (int curve = 0; curve < kCurves; ++curve) state_->readers.emplace_back(curve);
  for (const float prominence : kProminences) {
    for (SwingReader& reader : state_->readers) state_->finders.emplace_back(reader, prominence);
  }
}
Counter::Counter(Counter&&) noexcept = default;
Counter::~Counter() = default;

void Counter::push(double time, const body::Pose& pose, const Seen& seen) {
  State& state = *state_;
  require(std::abs(time) < 1e15 && time > state.latest,
          "each frame's time must be later than the one before");
  const double longest = std::clamp(2.5 * state.step, kLongestGap, kSlowestStep);
  state.step = std::min(time - state.latest, 2 * state.step);
  state.latest = time;
  const double leg = leg_length(pose);
  if (time - state.kept > longest) interrupt();
  if (time - state.kept < kShortestStep || std::isnan(leg)) return;
  // One length serves until the next break, or its jitter would show as the pelvis's.
  if (std::isnan(state.leg)) state.leg = leg;
  state.kept = time;
  state.history.push(frame_of(time, pose, seen, state.leg));
  if (state.is_live) state.walks.push(time, pose);
  state.holds.push(state.history[state.history.newest()]);
  for (std::size_t i = 0; i < state.finders.size(); ++i) {
    state.finders[i].push(state.history, state.found);
    if (!state.found.empty()) state.sort_found(i);
  }
  if (time < state.next_settling) return;
  state.next_settling = time + kSettleEvery;
  state.settle(time - kSettled);
}

void Counter::interrupt() {
  State& state = *state_;
  if (std::isnan(state.leg)) return;
  for (std::size_t i = 0; i < state.finders.size(); ++i) {
    state.finders[i].finish(state.history, state.found);
    state.sort_found(i);
  }
  state.settle(INFINITY);
  state.holds.interrupt();
  state.history.clear();
  for (SwingReader& reader : state.readers) reader = SwingReader(reader.curve());
  state.leg = NAN, state.may_go_on = false;
}

Tally Counter::tally() {
  State& state = *state_;
  state.is_live = true;
  if (!std::exchange(state.is_tallied, true)) {
    const std::vector<RepetitionSet> sets = state.choose(INFINITY);
    state.walks.update();
    int count = state.settled_count;
    for (const RepetitionSet& set : sets) count += state.tallied(set);
    state.tally.count = std::max(state.tally.count, count);
  }
  const auto hold = state.holds.current();
  return hold ? Tally{state.tally.count, hold->exercise, hold->end - hold->start} : state.tally;
}

Counted Counter::finish() {
  interrupt();
  return {std::exchange(state_->sets, {}), state_->holds.take()};
}

Counted count(const Catalogue& catalogue, body::Times times, std::span<const body::Pose> poses,
              std::span<const Seen> seen, std::span<const Stretch> skipped) {
  require(poses.size() == times.size() && (seen.empty() || seen.size() == times.size()),
          "each frame needs a time, a pose and what was seen");
  Counter counter(catalogue);
  runtime::PeriodicCheckpoint checkpoints(4096);
  Seen all;
  all.fill(true);
  double resume = -INFINITY;
  for (std::size_t t = 0; t < times.size(); ++t) {
    checkpoints.step();
    for (; !skipped.empty() && skipped[0][0] <= times[t]; skipped = skipped.subspan(1)) {
      counter.interrupt();
      resume = std::max(resume, skipped[0][1]);
    }
    if (times[t] >= resume) counter.push(times[t], poses[t], seen.empty() ? all : seen[t]);
  }
  return counter.finish();
}

}  // namespace limbwise::measures
