#include "measures/src/candidates.hpp"

#include <queue>
#include <utility>

namespace limbwise::measures {
namespace {

constexpr float kLeastCosine = 0.55f, kMostRatio = 3;
constexpr int kMostStrays = 3;  // Repetitions in a row that are done differently within one set.
constexpr double kSurroundings = 3;  // Seconds before and after, in which other movement counts.
// See `Judged::regularity`. A movement that the catalogue knows needs less.
constexpr float kLeastRegularity = 0.62f, kLeastUnknownRegularity = 1.15f;
constexpr float kSureEvidence = 12;
constexpr float kKnownGain = 0.4f, kUsualWayGain = 0.08f;

struct Judged {
  const Candidate* candidate;
  float merit;  // At first, the most that it can be.
  bool is_named = false;

  bool operator<(const Judged& other) const { return merit < other.merit; }
};

float count_of(const Candidate& candidate) {
  float count = 0;
  for (const Swing& swing : candidate.swings())
    count += !swing.returns ? 0.2f : swing.is_cut_off ? 0.6f : 1;
  return count;
}

/// The share of all movement around it that is its mean repetition, times the root of their number:
/// a lone one must be nearly all that happens, and a long set may be untidy.
float regularity(const Candidate& candidate, const History& history) {
  const float count = count_of(candidate), own = 2 * count * candidate.change().norm();
  const float all =
      history.movement(candidate.start() - kSurroundings, candidate.end() + kSurroundings);
  return std::min(own / std::max(all, 1e-3f), 1.f) * std::sqrt(count);
}

bool overlaps(const Swing& swing, const RepetitionSet& set) {
  return swing.far_until > set.repetitions.front().start + 0.05 &&
         swing.far_from < set.repetitions.back().end - 0.05;
}

RepetitionSet set_of(const Candidate& candidate, const Catalogue& catalogue) {
  const Retrieved& name = candidate.name(catalogue);
  const bool is_one_way = name.exercise >= 0 && catalogue.exercises()[name.exercise].is_one_way;
  RepetitionSet set{name.exercise, {}, candidate.rest(), candidate.change()};
  for (const Swing& swing : candidate.swings()) {
    if (swing.returns || (is_one_way && !name.is_reversed)) set.repetitions.push_back(swing);
  }
  return set;
}

}  // namespace

float Candidate::likeness(const Swing& swing) const {
  if (swing.start - end() > kLongestRest) return 0;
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
      swing.rest = swing.rest.mirrored(), swing.change = swing.change.mirrored();
    }
    const Swing& last = swings_.back();
    if (repeats(swing)) {
      if (swing.curve != last.curve && swing.change.norm() <= last.change.norm()) return;
      rest_.add(last.rest, -1), change_.add(last.change, -1);
      swings_.pop_back();
    } else if (swing.turn <= last.turn) {
      return;
    }
  }
  rest_.add(swing.rest), change_.add(swing.change);
  swings_.push_back(swing);
}

const Retrieved& Candidate::name(const Catalogue& catalogue) const {
  if (!name_) name_ = catalogue.repetition(rest(), change());
  return *name_;
}

void sort_into(std::vector<Candidate>& candidates, const Swing& swing) {
  Candidate* likest = nullptr;
  float most = 0;
  // Only the newest few can still be going on.
  for (Candidate& candidate :
       std::span(candidates).last(std::min<std::size_t>(candidates.size(), 6))) {
    const Swing& last = candidate.swings().back();
    const bool is_same = last.curve == swing.curve && last.turn == swing.turn;
    const float likeness = is_same ? INFINITY
                                   : candidate.likeness(swing) *
                                         std::sqrt(std::min<float>(candidate.swings().size(), 2));
    if (likeness > most) likest = &candidate, most = likeness;
  }
  if (!likest) return void(candidates.emplace_back(swing));
  // Swings of this size in between were the same exercise, done badly or lifted badly.
  int strays = 0;
  for (const Candidate* other = likest + 1;
       other <= &candidates.back() && likest->swings().size() > 1; ++other) {
    for (const Swing& stray : other->swings()) {
      const bool is_between = stray.far_from > likest->end() && stray.far_until < swing.start;
      if (is_between && stray.curve == swing.curve && stray.size / swing.size > 0.5f &&
          ++strays <= kMostStrays) {
        likest->add(stray);
      }
    }
  }
  likest->add(swing);
}

std::vector<RepetitionSet> choose_sets(std::span<const Candidate* const> candidates,
                                       const Catalogue& catalogue, const History& history) {
  std::priority_queue<Judged> queue;
  const auto enter = [&](const Candidate& candidate) {
    if (count_of(candidate) < 1 || regularity(candidate, history) < kLeastRegularity) return;
    const float moved = count_of(candidate) * candidate.change().norm();
    queue.push({&candidate, moved * (1 + kKnownGain + 2 * kUsualWayGain)});
  };
  for (const Candidate* candidate : candidates) enter(*candidate);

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
      const float gain =
          1 + kKnownGain * known + kUsualWayGain * (known > 0 && !name.is_reversed) +
          kUsualWayGain * (known > 0 ? !name.is_reversed : candidate.swings()[0].leaves_zero);
      queue.push({&candidate, gain * count_of(candidate) * candidate.change().norm(), true});
    } else if (RepetitionSet set = set_of(candidate, catalogue); !set.repetitions.empty()) {
      const auto place = std::ranges::upper_bound(
          sets, set.repetitions[0].turn, {},
          [](const RepetitionSet& other) { return other.repetitions[0].turn; });
      sets.insert(place, std::move(set));
    }
  }
  std::erase_if(sets, [](const RepetitionSet& set) { return set.exercise == kGait; });
  return sets;
}

}  // namespace limbwise::measures
