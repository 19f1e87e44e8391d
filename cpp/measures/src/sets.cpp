#include "limbwise/measures/sets.hpp"

#include "measures/src/mobility/reading.hpp"

namespace limbwise::measures {
namespace {

using mobility::Row;
using mobility::Signals;
using Repetitions = std::vector<Repetition>;
using Sets = std::vector<RepetitionSet>;

constexpr double kAroundJump = 0.5;  // Seconds of crouch and recovery, which are no squats.
constexpr double kBesideWalk = 2;    // Seconds in which a stumble, a start or a turn is still gait.
constexpr double kBackOnSeat = 0.9;  // Of the way down.
constexpr double kFeetInView = 0.4;  // Of the time. With less, a seat could not have shown itself.
constexpr std::string_view kSitToStand = "sit to stand", kJump = "jump";

/// Whether each begins before the other's last turn.
bool overlap(std::span<const Repetition> a, std::span<const Repetition> b) {
  return a.front().start < b.back().turn && b.front().start < a.back().turn;
}

bool is_part_of_walk(const RepetitionSet& set, std::span<const Stretch> walks) {
  const auto is_beside = [&](double time) {
    return std::abs(time - set.start()) < kBesideWalk || std::abs(time - set.end()) < kBesideWalk;
  };
  return (set.exercise < 0 || set.repetitions.size() == 1) &&
         std::ranges::any_of(
             walks, [&](const Stretch& walk) { return is_beside(walk[0]) || is_beside(walk[1]); });
}

/// Events that follow each other take the place of the sets that they overlap. A lone one is no
/// set, unless the user says so.
void add_bouts(const Repetitions& events, int exercise, bool is_stated, body::Times cuts,
               Sets& sets) {
  const auto shot = [&](std::size_t i) { return std::ranges::lower_bound(cuts, events[i].turn); };
  Sets bouts;
  for (std::size_t first = 0, end = 1; first < events.size(); first = end++) {
    while (end < events.size() && events[end].start - events[end - 1].end <= kLongestRest &&
           shot(end) == shot(end - 1)) {
      ++end;
    }
    if (end - first > 1 || is_stated) {
      bouts.push_back({exercise, {events.begin() + first, events.begin() + end}, {}});
    }
  }
  std::erase_if(sets, [&](const RepetitionSet& set) {
    return std::ranges::any_of(bouts, [&](const RepetitionSet& bout) {
      const bool touches = set.start() < bout.end() && bout.start() < set.end();
      return set.repetitions.size() == 1 ? touches : overlap(set.repetitions, bout.repetitions);
    });
  });
  std::ranges::move(bouts, std::back_inserter(sets));
}

/// Each goes on until the person sits again, or else is cut off at its top.
Repetitions repetitions_of(const Signals& signals, std::span<const mobility::SitToStand> rises) {
  Repetitions found;
  for (std::size_t i = 0; i < rises.size(); ++i) {
    const mobility::SitToStand& rise = rises[i];
    const double next = i + 1 < rises.size() ? rises[i + 1].start : INFINITY;
    const auto [first, end] = signals.rows(rise.end, std::min(next, rise.end + kLongestRest));
    const auto height = [&](Row row) { return signals.pelvis[row].y(); };
    Row row = first;
    while (row < end && height(row) > height(first) - kBackOnSeat * rise.rise) ++row;
    const bool sits = row < end && std::isfinite(height(row));
    found.push_back({rise.start, rise.end, sits ? signals.times[row] : rise.end, !sits});
  }
  return found;
}

bool shows_feet(const Signals& signals, const RepetitionSet& set) {
  const auto [first, end] = signals.rows(set.start(), set.end());
  mobility::Mean shown;
  for (Row row = first; row < end; ++row) {
    for (const int ankle : mobility::kAnkles) shown.add(!signals.poses[row].col(ankle).hasNaN());
  }
  return shown.value() > kFeetInView;
}

/// Squats go the other way round: from one standing to the next.
void turn_into_squats(Repetitions& repetitions, double earliest) {
  double start = std::max(2 * repetitions[0].start - repetitions[0].turn, earliest);
  for (Repetition& one : repetitions) {
    one = {start, one.start, one.turn, start == earliest};
    start = one.end;
  }
}

/// Only the seat tells rising from squatting.
void add_rises(const Catalogue& catalogue, const Signals& signals, const Events& events,
               Sets& sets) {
  const int seated = catalogue.find(kSitToStand);
  const bool is_stated = catalogue.stated() >= 0;
  if (seated < 0 || (is_stated && catalogue.stated() != seated)) return;
  const Repetitions seen = repetitions_of(signals, events.rises);
  Repetitions rises = seen;
  for (RepetitionSet& set : sets) {
    if (set.exercise != seated) continue;
    const auto holds_rise = [&](const Repetition& one) {
      return std::ranges::any_of(seen, [&](const Repetition& rise) {
        return one.start < rise.turn && rise.start < one.end;
      });
    };
    if (std::ranges::any_of(set.repetitions, holds_rise)) {
      // A seat that has shown itself is still there for the rises that only the counter saw.
      for (const Repetition& one : set.repetitions) {
        if (!one.is_cut_off && !holds_rise(one)) rises.push_back(one);
      }
    } else if (!is_stated && shows_feet(signals, set)) {
      set.exercise = catalogue.find("squat");
      turn_into_squats(set.repetitions, signals.times[0]);
    }
  }
  std::ranges::sort(rises, {}, &Repetition::start);
  add_bouts(rises, seated, is_stated, events.cuts, sets);
}

/// A jump bends the knees twice, so it is counted by its flight.
void add_jumps(const Catalogue& catalogue, const Events& events, Sets& sets) {
  Repetitions jumps;
  for (std::size_t i = 0; i < events.jumps.size(); ++i) {
    const double take_off = events.jumps[i].take_off, landing = events.jumps[i].landing;
    jumps.push_back(
        {take_off - kAroundJump, (take_off + landing) / 2, landing + kAroundJump, false});
    if (i == 0) continue;
    const double middle = (events.jumps[i - 1].landing + take_off) / 2;
    jumps[i - 1].end = std::min(jumps[i - 1].end, middle);
    jumps[i].start = std::max(jumps[i].start, middle);
  }
  Repetitions alone = jumps;
  for (RepetitionSet& set : sets) {
    const std::string_view name = catalogue.name(set.exercise);
    if (name == "burpee" || name == "jumping jack" ||
        (set.exercise >= 0 && set.exercise == catalogue.stated())) {
      std::erase_if(alone, [&](const Repetition& jump) {
        return jump.end >= set.start() && jump.start <= set.end();
      });
      continue;
    }
    const auto is_in_jump = [&](const Repetition& one) {
      const auto next = std::ranges::lower_bound(jumps, one.turn, {}, &Repetition::start);
      return next != jumps.begin() && one.turn <= next[-1].end;
    };
    if (std::erase_if(set.repetitions, is_in_jump) && set.repetitions.size() == 1) {
      set.repetitions.clear();
    }
  }
  std::erase_if(sets, [](const RepetitionSet& set) { return set.repetitions.empty(); });
  const bool is_stated = catalogue.name(catalogue.stated()) == kJump;
  const int exercise = is_stated || catalogue.stated() < 0 ? catalogue.find(kJump) : kUnnamed;
  add_bouts(alone, exercise, is_stated, events.cuts, sets);
}

}  // namespace

Counted find_sets(const Catalogue& catalogue, const body::MotionView& motion,
                  std::span<const Seen> seen, const Signals& signals, const Events& events) {
  std::vector<Stretch> skipped(events.walks.begin(), events.walks.end());
  for (const double cut : events.cuts) skipped.push_back({cut, cut});
  std::ranges::sort(skipped);
  Counted found = count(catalogue, motion.times, motion.poses, seen, skipped);
  Sets& sets = found.sets;
  std::erase_if(sets, [&](const RepetitionSet& set) { return is_part_of_walk(set, events.walks); });
  add_rises(catalogue, signals, events, sets);
  add_jumps(catalogue, events, sets);
  std::ranges::stable_sort(sets, {}, &RepetitionSet::start);
  // The rest between two push-ups is no plank.
  std::erase_if(found.holds, [&](const Hold& hold) {
    const double middle = (hold.start + hold.end) / 2;
    return std::ranges::any_of(
        sets, [&](const RepetitionSet& set) { return set.start() < middle && middle < set.end(); });
  });
  return found;
}

}  // namespace limbwise::measures
