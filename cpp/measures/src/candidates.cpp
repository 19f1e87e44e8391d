#include "measures/src/candidates.hpp"

#include <map>
#include <queue>
#include <utility>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::measures {
namespace {

constexpr float kLeastCosine = 0.55f, kMostRatio = 3;
constexpr std::size_t kLeastToComplete = 3;
constexpr double kShortestBeat = 0.62;  // Of the usual time from turn to turn.
constexpr float kStumble = 0.85f;       // Of its neighbour's size.
constexpr double kSlack = 0.05;         // Seconds.
constexpr double kSurroundings = 3;     // Seconds before and after, in which other movement counts.
// See `regularity`. A movement that the catalogue knows needs less.
constexpr float kLeastRegularity = 0.55f, kLeastUnknownRegularity = 1.3f;
constexpr float kNamingEvidence = 12, kSureEvidence = 15;
constexpr float kLeastChange = 0.45f;
constexpr float kArcInChords = 1.35f;  // The path of a limb that swings far, over the straight way.
// A known movement counts for more, and so does one that is read from its own leading joint.
constexpr float kKnownGain = 0.6f, kLeadGain = 0.7f;
constexpr float kUsualWayStart = 0.4f;  // Repetitions, for starting from the usual rest pose.

struct Judged {
  const Candidate* candidate;
  float merit;  // At first, the most that it can be.
  bool is_named = false;

  bool operator<(const Judged& other) const { return merit < other.merit; }
};

float weight_of(const Swing& swing) { return !swing.returns ? 0 : swing.is_cut_off ? 0.3f : 1; }

float count_of(const Candidate& candidate) {
  float count = 0;
  for (const Swing& swing : candidate.swings()) count += weight_of(swing);
  return count;
}

/// The movement that it explains. Squared, so that halves of repetitions are worth less than the
/// whole, as they are for not ending where they began.
float energy(const Candidate& candidate, float head_start) {
  const PoseFeatures usual = candidate.change();
  float total = head_start * std::pow(usual.norm(), 2.f);
  for (const Swing& swing : candidate.swings()) {
    const float along = usual.cosine(swing.change) * swing.change.norm();
    total += weight_of(swing) * std::max(along * along - swing.opening * swing.opening, 0.f);
  }
  return total;
}

/// How much it looks like exercise: the square of its share in all movement around it, times how
/// cleanly its repetitions go out and back alike, times the root of their number. A lone one must
/// be nearly all that happens, and a long set may be untidy.
float regularity(const Candidate& candidate, const History& history) {
  const float count = count_of(candidate),
              own = 2 * kArcInChords * count * candidate.change().norm();
  const float all =
      history.movement(candidate.start() - kSurroundings, candidate.end() + kSurroundings);
  float squares = 0;
  for (const Swing& swing : candidate.swings())
    squares += weight_of(swing) * std::pow(swing.change.norm(), 2.f);
  return std::pow(std::min(own / std::max(all, 1e-3f), 1.f), 2.f) * energy(candidate, 0) / squares *
         std::sqrt(std::min(count, 9.f));
}

bool overlaps(const Swing& swing, const RepetitionSet& set) {
  return swing.far_until > set.repetitions.front().start + kSlack &&
         swing.far_from < set.repetitions.back().end - kSlack;
}

bool counts_turn_alone(const Retrieved& name, const Catalogue& catalogue) {
  return name.exercise >= 0 && catalogue.exercises()[name.exercise].is_one_way && !name.is_reversed;
}

/// The winner, with the repetitions that its own curve missed and another's showed. `from` and `to`
/// are the seconds that other sets leave free.
RepetitionSet set_of(const Candidate& winner, std::span<const Swing* const> all, double from,
                     double to, const Catalogue& catalogue) {
  const Retrieved& name = winner.name(catalogue);
  const bool is_sure = name.exercise < 0 || name.evidence >= kNamingEvidence;
  std::map<double, const Swing*> kept;
  for (const Swing& swing : winner.swings()) {
    if (swing.returns || counts_turn_alone(name, catalogue)) kept[swing.turn] = &swing;
  }
  // A missed repetition has left a gap in the beat, or follows on it at either end.
  std::vector<double> beats;
  for (std::size_t i = 1; i < winner.swings().size(); ++i)
    beats.push_back(winner.swings()[i].turn - winner.swings()[i - 1].turn);
  const double beat = beats.empty() ? 0 : median(beats), reach = 1.2 * beat;
  // A small swing off the beat is a stumble at the end of its neighbour.
  std::erase_if(kept, [&, all_kept = kept](const auto& entry) {
    const auto [first, last] = std::pair(all_kept.lower_bound(entry.first - beat / 2),
                                         all_kept.upper_bound(entry.first + beat / 2));
    return std::any_of(first, last, [&](const auto& other) {
      return kStumble * other.second->change.norm() > entry.second->change.norm();
    });
  });
  const auto near = std::ranges::subrange(
      std::ranges::lower_bound(all, std::max(from, winner.start() - reach), {}, &Swing::turn),
      std::ranges::lower_bound(all, std::min(to, winner.end() + reach), {}, &Swing::turn));
  for (const Swing* swing : near) {
    if (kept.size() < kLeastToComplete || swing->is_cut_off || swing->start < from ||
        swing->end > to)
      continue;
    const auto next = kept.lower_bound(swing->turn);
    const auto is_clear = [&](const Swing& first, const Swing& second) {
      return second.turn - first.turn > kShortestBeat * beat && second.far_from > first.far_until;
    };
    const bool has_room = (next == kept.end() || is_clear(*swing, *next->second)) &&
                          (next == kept.begin() || is_clear(*std::prev(next)->second, *swing));
    const bool is_whole = swing->returns && swing->end - swing->start > beat / 4;
    if (has_room && is_whole && winner.likeness(*swing) > 0) kept[swing->turn] = swing;
  }
  RepetitionSet set{is_sure ? name.exercise : kUnnamed, {}, winner.shape()};
  for (const auto& [_, swing] : kept) set.repetitions.push_back(*swing);
  for (std::size_t i = 1; i < set.repetitions.size(); ++i) {
    Repetition &before = set.repetitions[i - 1], &after = set.repetitions[i];
    if (before.end <= after.start) continue;
    before.end = after.start = std::clamp((before.end + after.start) / 2, before.turn, after.turn);
  }
  return set;
}

}  // namespace

float Candidate::likeness(const Swing& swing) const {
  const PoseFeatures usual = change(), mirror = swing.change.mirrored();
  const float straight = usual.cosine(swing.change), crossed = usual.cosine(mirror);
  const float ratio = swing.change.norm() / usual.norm();
  const float shifted = ((crossed > straight ? swing.rest.mirrored() : swing.rest) - rest()).norm();
  const bool belongs = std::max(straight, crossed) > kLeastCosine && ratio < kMostRatio &&
                       ratio > 1 / kMostRatio && shifted < std::max(usual.norm(), 1.f);
  return belongs ? std::max(straight, crossed) : 0;
}

bool Candidate::repeats(const Swing& swing) const {
  const Swing& last = swings_.back();
  const double shared =
      std::min(swing.far_until, last.far_until) - std::max(swing.far_from, last.far_from);
  return shared >= 0.5 * std::min(swing.far_until - swing.far_from, last.far_until - last.far_from);
}

void Candidate::add(Swing swing) {
  name_.reset();
  if (!swings_.empty()) {
    const PoseFeatures usual = change();
    if (usual.cosine(swing.change.mirrored()) > usual.cosine(swing.change) + 0.05f) {
      static_cast<Shape&>(swing) = swing.mirrored();
    }
    const Swing& last = swings_.back();
    if (repeats(swing)) {
      if (swing.curve != last.curve && swing.change.norm() <= last.change.norm()) return;
      rest_.add(last.rest, -1), change_.add(last.change, -1), bow_.add(last.bow, -1);
      swings_.pop_back();
    } else if (swing.turn <= last.turn) {
      return;
    }
  }
  rest_.add(swing.rest), change_.add(swing.change), bow_.add(swing.bow);
  swings_.push_back(swing);
}

const Retrieved& Candidate::name(const Catalogue& catalogue) const {
  if (!name_) name_ = catalogue.repetition(shape());
  return *name_;
}

void sort_into(std::vector<Candidate>& candidates, const Swing& swing) {
  Candidate* likest = nullptr;
  float most = 0;
  // Only the newest few can still be going on.
  for (Candidate& candidate :
       std::span(candidates).last(std::min<std::size_t>(candidates.size(), 6))) {
    if (swing.start - candidate.end() > kLongestRest) continue;
    const Swing& last = candidate.swings().back();
    const bool is_same = last.curve == swing.curve && last.turn == swing.turn;
    const float likeness = is_same ? INFINITY
                                   : candidate.likeness(swing) *
                                         std::sqrt(std::min<float>(candidate.swings().size(), 2));
    if (likeness > most) likest = &candidate, most = likeness;
  }
  likest ? likest->add(swing) : void(candidates.emplace_back(swing));
}

std::vector<RepetitionSet> choose_sets(std::span<const Candidate* const> candidates,
                                       const Catalogue& catalogue, const History& history) {
  std::priority_queue<Judged> queue;
  const auto enter = [&](const Candidate& candidate) {
    if (count_of(candidate) < 1 || candidate.change().norm() < kLeastChange ||
        regularity(candidate, history) < kLeastRegularity) {
      return;
    }
    queue.push(
        {&candidate, energy(candidate, 1 + kUsualWayStart) * (1 + kKnownGain) * (1 + kLeadGain)});
  };
  std::vector<const Swing*> all;
  for (const Candidate* candidate : candidates) {
    enter(*candidate);
    for (const Swing& swing : candidate->swings()) all.push_back(&swing);
  }
  std::ranges::stable_sort(all, {}, &Swing::turn);

  std::deque<Candidate> remnants;
  std::vector<RepetitionSet> sets;
  while (!queue.empty()) {
    const Judged judged = queue.top();
    const Candidate& candidate = *judged.candidate;
    queue.pop();
    const auto next = std::ranges::partition_point(sets, [&](const RepetitionSet& set) {
      return set.repetitions.back().end <= candidate.start();
    });
    const auto rivals = std::ranges::subrange(
        next, std::ranges::find_if(next, sets.end(), [&](const RepetitionSet& set) {
          return set.repetitions.front().start >= candidate.end();
        }));
    const auto is_taken = [&](const Swing& swing) {
      return std::ranges::any_of(rivals,
                                 [&](const RepetitionSet& set) { return overlaps(swing, set); });
    };
    if (std::ranges::any_of(candidate.swings(), is_taken)) {
      // What is left before and after the winners tries again.
      const std::size_t known = remnants.size();
      bool is_open = false;
      for (const Swing& swing : candidate.swings()) {
        const bool was_open = std::exchange(is_open, !is_taken(swing));
        if (is_open) was_open ? remnants.back().add(swing) : void(remnants.emplace_back(swing));
      }
      for (std::size_t i = known; i < remnants.size(); ++i) enter(remnants[i]);
    } else if (!judged.is_named) {
      const Retrieved& name = candidate.name(catalogue);
      const float known = std::clamp(name.evidence / kSureEvidence, 0.f, 1.f);
      const float needed = std::lerp(kLeastUnknownRegularity, kLeastRegularity, known);
      if (regularity(candidate, history) < needed) continue;
      const Swing& first = candidate.swings()[0];
      const bool is_usual_way = known > 0 ? !name.is_reversed : first.leaves_zero;
      const bool is_led =
          name.nearest >= 0 && shows(first.curve, catalogue.exercises()[name.nearest].angle);
      const bool ends_at_turn =
          counts_turn_alone(name, catalogue) && !candidate.swings().back().returns;
      const float gain = (1 + kKnownGain * known) * (1 + kLeadGain * is_led);
      queue.push({&candidate,
                  gain * energy(candidate, kUsualWayStart * is_usual_way + ends_at_turn), true});
    } else {
      const auto place = std::ranges::upper_bound(
          sets, candidate.swings()[0].turn, {},
          [](const RepetitionSet& other) { return other.repetitions[0].turn; });
      const double from =
          place == sets.begin() ? -INFINITY : std::prev(place)->repetitions.back().end;
      const double to = place == sets.end() ? INFINITY : place->repetitions.front().start;
      RepetitionSet set = set_of(candidate, all, from, to, catalogue);
      if (!set.repetitions.empty()) sets.insert(place, std::move(set));
    }
  }
  std::erase_if(sets, [](const RepetitionSet& set) { return set.exercise == kGait; });
  return sets;
}

}  // namespace limbwise::measures
