#include "measures/src/choice.hpp"

#include <queue>
#include <set>
#include <tuple>
#include <utility>

#include "measures/src/beat.hpp"

namespace limbwise::measures {
namespace {

constexpr double kSlack = 0.05;        // Seconds.
constexpr double kSurroundings = 3;    // Seconds before and after, in which other movement counts.
constexpr float kArcInChords = 1.35f;  // The path of a limb that swings far, over the straight way.
constexpr float kCutOffWeight = 0.3f;  // Of a whole repetition.
constexpr float kClearTurn = 20;       // Degrees each way: more than a held posture wavers.
// The size of a shallow heel raise. Sway is as large, so a small movement must come several times.
constexpr float kLeastChange = 0.3f, kLeastEnergy = 0.6f;

// See `regularity`. Work such as mopping goes on for long, but is less alike than exercise.
constexpr float kAlikePower = 2.5f, kEnoughRepetitions = 6;
constexpr float kShortestShowing =
    1.5f;  // Seconds. A quicker repetition shows less: it may be a flail.
// Each beat usually differs from the last by this share. An even beat speaks for exercise.
constexpr double kUsualUnevenness = 0.25, kEvennessGain = 1.5;
// An unknown movement needs the first regularity. Each `kEvidenceScale` divides that by e.
constexpr float kUnknownRegularity = 1.3f, kLeastRegularity = 0.2f, kEvidenceScale = 35;
constexpr float kNamingEvidence = 12, kSureEvidence = 60;

// A well-known movement counts for more, and so does one that is read from its own leading joint.
constexpr float kKnownGain = 1, kLeadGain = 0.7f;
constexpr float kUsualWayStart = 0.45f;  // Repetitions, for starting from the usual rest pose.

float weight_of(const Swing& swing) {
  return !swing.returns ? 0 : swing.is_cut_off ? kCutOffWeight : 1;
}

/// Over 1 for a beat that is more even than usual. One pause counts for no more than a stumble.
float evenness(std::span<const Swing> swings) {
  if (swings.size() < 3) return 1;
  const auto beat = [&](std::size_t i) {
    return std::max(swings[i].middle() - swings[i - 1].middle(), kSlack);
  };
  double changes = 0;
  for (std::size_t i = 2; i < swings.size(); ++i) {
    changes += std::min(std::abs(std::log(beat(i) / beat(i - 1))), 1.0);
  }
  return std::exp(kEvennessGain * (kUsualUnevenness - changes / (swings.size() - 2)));
}

/// A candidate in the queue.
struct Judged {
  const Candidate* candidate;
  float count = 0;
  /// The movement that it explains. Squared, so that halves of repetitions are worth less than the
  /// whole, as they are for not ending where they began.
  float energy = 0;
  /// How much it looks like exercise: the square of its share in all movement around it, times how
  /// cleanly its repetitions go out and back alike, how even their beat is, and the root of their
  /// number. A lone one must be nearly all that happens, and a long set may be untidy.
  float regularity = 0;
  float merit = 0;  ///< Until it is named, the most that it can be.
  bool is_named = false;
  /// It has less than one whole repetition. That will do for an exercise that the user has stated,
  /// if its leading joint clearly turns.
  bool is_fragment = false;

  Judged(const Candidate& own, const History& history, bool is_stated) : candidate(&own) {
    float squares = 0;
    for (const Swing& swing : own.swings()) {
      const float along = own.change().cosine(swing.change) * swing.moved,
                  weight = weight_of(swing);
      count += weight, squares += weight * swing.moved * swing.moved;
      // Nothing vouches for a lone swing, whose change may be that of the next movement's start.
      const float opening = own.swings().size() == 1 ? swing.full_opening : swing.opening;
      energy += weight * std::max(along * along - opening * opening, 0.f);
    }
    is_fragment = count < 1;
    if (is_fragment) {
      const auto turns = [](const Swing& one) {
        return one.returns && one.shorter_way > kClearTurn;
      };
      if (!is_stated || std::ranges::none_of(own.swings(), turns)) return;
      energy /= count, squares /= count, count = 1;
    }
    const float all = history.movement(own.start() - kSurroundings, own.end() + kSurroundings);
    const float share = std::min(2 * kArcInChords * count * own.size() / std::max(all, 1e-3f), 1.f);
    const float shown =
        std::min({count, kEnoughRepetitions, float(own.end() - own.start()) / kShortestShowing});
    regularity = share * share * std::pow(energy / squares, kAlikePower) * evenness(own.swings()) *
                 std::sqrt(shown);
    merit = with_head_start(1 + kUsualWayStart) * (1 + kKnownGain) *
            (1 + kLeadGain * shows_a_joint(own.swings()[0].curve));
  }

  float with_head_start(float repetitions) const {
    return energy + repetitions * candidate->size() * candidate->size();
  }
  bool operator<(const Judged& other) const { return merit < other.merit; }
};

bool overlaps(const Swing& swing, const RepetitionSet& set) {
  return swing.far_until > set.start() + kSlack && swing.far_from < set.end() - kSlack;
}

bool counts_turn_alone(const Retrieved& name, const Catalogue& catalogue) {
  return name.exercise >= 0 && catalogue.exercises()[name.exercise].is_one_way && !name.is_reversed;
}

int exercise_of(const Retrieved& name) {
  return name.exercise < 0 || name.evidence >= kNamingEvidence ? name.exercise : kUnnamed;
}

/// Its merit once it is looked up in the catalogue, or nothing if it is no exercise.
std::optional<float> named_merit(const Judged& judged, const Catalogue& catalogue) {
  const Candidate& candidate = *judged.candidate;
  const Retrieved& name = candidate.name(catalogue);
  const float needed = kUnknownRegularity * std::exp(-name.evidence / kEvidenceScale);
  if (judged.regularity < needed || (judged.count < 2 && exercise_of(name) < 0)) return {};
  const Swing& first = candidate.swings()[0];
  const bool is_usual_way = name.evidence > 0 ? !name.is_reversed : first.leaves_zero;
  const bool is_led =
      name.nearest >= 0 && shows(first.curve, catalogue.exercises()[name.nearest].angle);
  if (judged.is_fragment && (!is_led || name.is_reversed)) return {};
  const bool ends_at_turn =
      counts_turn_alone(name, catalogue) && !candidate.swings().back().returns;
  const float known = std::min(name.evidence / kSureEvidence, 1.f);
  return (1 + kKnownGain * known) * (1 + kLeadGain * is_led) *
         judged.with_head_start(kUsualWayStart * is_usual_way + ends_at_turn);
}

/// Puts the winner among the sets, with the repetitions that only other curves showed.
void add_set(const Candidate& winner, std::span<const Swing* const> all, const Catalogue& catalogue,
             std::vector<RepetitionSet>& sets) {
  const Retrieved& name = winner.name(catalogue);
  std::vector<const Swing*> own;
  for (const Swing& swing : winner.swings()) {
    if (swing.returns || counts_turn_alone(name, catalogue)) own.push_back(&swing);
  }
  const auto place = std::ranges::upper_bound(
      sets, winner.swings()[0].turn, {},
      [](const RepetitionSet& other) { return other.repetitions[0].turn; });
  const Stretch free = {place == sets.begin() ? -INFINITY : place[-1].end(),
                        place == sets.end() ? INFINITY : place->start()};
  RepetitionSet set{exercise_of(name), repetitions_of(winner, own, all, free), winner.shape()};
  if (!set.repetitions.empty()) sets.insert(place, std::move(set));
}

}  // namespace

std::vector<RepetitionSet> choose_sets(std::span<const Candidate* const> candidates,
                                       const Catalogue& catalogue, const History& history) {
  std::priority_queue<Judged> queue;
  std::set<std::tuple<int, double, double, std::size_t>> entered;
  const auto enter = [&](const Candidate& candidate) {
    if (candidate.size() < kLeastChange) return;
    const Judged judged(candidate, history, catalogue.stated() >= 0);
    // A clear movement shows alike at each prominence.
    const auto key = std::tuple(candidate.swings()[0].curve, candidate.start(), candidate.end(),
                                candidate.swings().size());
    if (judged.energy >= kLeastEnergy && judged.regularity >= kLeastRegularity &&
        entered.insert(key).second)
      queue.push(judged);
  };
  for (const Candidate* candidate : candidates) enter(*candidate);
  if (queue.empty()) return {};
  std::vector<const Swing*> all;
  for (const Candidate* candidate : candidates) {
    for (const Swing& swing : candidate->swings()) all.push_back(&swing);
  }
  std::ranges::stable_sort(all, {}, &Swing::turn);

  std::deque<Candidate> remnants;
  std::vector<RepetitionSet> sets;
  while (!queue.empty()) {
    Judged judged = queue.top();
    const Candidate& candidate = *judged.candidate;
    queue.pop();
    const auto next = std::ranges::partition_point(
        sets, [&](const RepetitionSet& set) { return set.end() <= candidate.start(); });
    const auto rivals = std::ranges::subrange(
        next, std::ranges::find_if(next, sets.end(), [&](const RepetitionSet& set) {
          return set.start() >= candidate.end();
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
    } else if (judged.is_named) {
      add_set(candidate, all, catalogue, sets);
    } else if (const auto merit = named_merit(judged, catalogue)) {
      judged.merit = *merit, judged.is_named = true;
      queue.push(judged);
    }
  }
  std::erase_if(sets, [](const RepetitionSet& set) { return set.exercise == kGait; });
  return sets;
}

}  // namespace limbwise::measures
