#include "measures/src/beat.hpp"

#include "limbwise/body/curves.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::measures {
namespace {

using Swings = std::vector<const Swing*>;

constexpr std::size_t kLeastForBeat = 3;
// In beats: how soon a swing may follow another, or a very like one; and how late it may be.
constexpr double kSoonest = 0.75, kSoonestIfLike = 0.5, kLatest = 0.45;
constexpr float kVeryLike = 0.7f, kFairlyLike = 0.55f;  // Cosines.
// Of a neighbour's size: a stumble is under the first, and a very like swing over the second.
constexpr float kStumble = 0.85f, kLikeSize = 0.5f;
// A cosine. Poor form, or a lifter's doubt about depth, may turn a limb any way but backwards.
constexpr float kBackwards = -0.3f;
// The arms alone do not go on with an exercise of the legs and trunk.
constexpr float kMostlyBody = 0.5f, kLeastOfBody = 0.15f;
constexpr int kMostUnlike = 2;        // In a row. More are another exercise at the same pace.
constexpr double kLowestStep = 0.12;  // Leg lengths: about 10 cm.
// Swings to each rise of the pelvis, if they are its halves. One may be missed or be extra.
constexpr double kFewestHalves = 1.5, kMostHalves = 2.5;

double beat_of(const Swings& swings) {
  std::vector<double> beats;
  for (std::size_t i = 1; i < swings.size(); ++i) {
    beats.push_back(swings[i]->middle() - swings[i - 1]->middle());
  }
  return median(beats);
}

/// A small swing off the beat is a stumble at the end of its neighbour.
Swings without_stumbles(const Swings& swings, double beat) {
  Swings kept;
  for (std::size_t i = 0; i < swings.size(); ++i) {
    const auto outdoes = [&](std::size_t other) {
      return other < swings.size() && kStumble * swings[other]->moved > swings[i]->moved &&
             std::abs(swings[other]->middle() - swings[i]->middle()) < kSoonest * beat;
    };
    if (!outdoes(i - 1) && !outdoes(i + 1)) kept.push_back(swings[i]);
  }
  return kept;
}

float size_without_arms(PoseFeatures change) {
  for (const int side : {0, int{kSideFeatures}}) change.weights.segment<kThigh>(side).setZero();
  return change.norm();
}

struct BeatTracker {
  const Candidate& set;
  std::span<const Swing* const> all;
  Stretch free;
  double beat;

  /// The swing that best takes the beat after `last`, or before it if `way` is -1. It must leave
  /// room for `next`, if there is one.
  const Swing* following(const Swing& last, const Swing* next, int way) const {
    const double due = last.middle() + way * beat;
    const Swing* best = nullptr;
    double most = 0;
    for (auto at = std::ranges::lower_bound(all, due - beat, {}, &Swing::turn);
         at != all.end() && (*at)->turn < due + beat; ++at) {
      const Swing& swing = **at;
      const double late = std::abs(swing.middle() - due) / beat;
      if (late > kLatest || swing.is_cut_off || !swing.returns || swing.start < free[0] ||
          swing.end > free[1]) {
        continue;
      }
      const float body = size_without_arms(set.change());
      if (body > kMostlyBody * set.size() && size_without_arms(swing.change) < kLeastOfBody * body)
        continue;
      const float like = set.likeness(swing);
      const bool is_like = like > kVeryLike && swing.moved > kLikeSize * last.moved;
      const auto has_room = [&](const Swing& a, const Swing& b) {
        const auto& [first, second] = way > 0 ? std::tie(a, b) : std::tie(b, a);
        return second.middle() - first.middle() > (is_like ? kSoonestIfLike : kSoonest) * beat &&
               second.far_from > first.far_until && second.turn > first.turn &&
               (is_like || (first.end < second.far_from && second.start > first.far_until));
      };
      const double merit = swing.moved * (1 - late) * (1 + like);
      if (merit <= most || !has_room(last, swing) || (next && !has_room(swing, *next))) continue;
      const float along =
          std::max(swing.change.cosine(last.change), swing.change.cosine(set.change()));
      if (like > 0 || along > kBackwards) best = &swing, most = merit;
    }
    return best;
  }

  Swings completed(const Swings& own) const {
    Swings kept;
    const auto go_on = [&](const Swing* last, const Swing* next, int way) {
      for (int unlike = 0; (last = following(*last, next, way)); kept.push_back(last)) {
        unlike = set.likeness(*last) > kFairlyLike ? 0 : unlike + 1;
        if (unlike > kMostUnlike) return kept.resize(kept.size() - kMostUnlike);
      }
    };
    for (std::size_t i = 0; i < own.size(); ++i) {
      const auto known = std::ssize(kept);
      go_on(own[i], kept.empty() ? nullptr : kept.back(), -1);
      std::reverse(kept.begin() + known, kept.end());
      kept.push_back(own[i]);
      go_on(own[i], i + 1 < own.size() ? own[i + 1] : nullptr, 1);
    }
    return kept;
  }
};

/// The ways up onto a step and down again pass through one pose, so each is a swing. But a
/// repetition also brings the pelvis back to its height. Empty unless the swings are such halves.
std::vector<Repetition> joined_halves(const Swings& swings) {
  constexpr int kEach = std::tuple_size_v<decltype(Swing::heights)>;
  std::vector<double> heights;
  for (const Swing* swing : swings) std::ranges::copy(swing->heights, std::back_inserter(heights));
  const auto turns =
      body::turning_points(heights, std::vector<double>(heights.size(), kLowestStep));
  std::vector<Repetition> wholes;
  for (std::size_t i = 1; i < turns.size(); i += 2) {
    const auto is_on_top = [&](body::Row at) {
      return at >= 0 && at < std::ssize(heights) &&
             std::abs(heights[at] - heights[turns[i]]) < kLowestStep / 2;
    };
    body::Row first = turns[i], last = turns[i];
    while (is_on_top(first - 1)) --first;
    while (is_on_top(last + 1)) ++last;
    const Swing &up = *swings[first / kEach], &down = *swings[last / kEach];
    wholes.push_back(
        {up.start, up.turn, down.end, up.is_cut_off || down.is_cut_off || i + 1 == turns.size()});
  }
  if (wholes.empty()) return {};
  const double each = double(swings.size()) / wholes.size();
  return each >= kFewestHalves && each <= kMostHalves ? wholes : std::vector<Repetition>();
}

}  // namespace

std::vector<Repetition> repetitions_of(const Candidate& set, Swings own,
                                       std::span<const Swing* const> all, const Stretch& free) {
  std::vector<Repetition> found = joined_halves(own);
  if (found.empty()) {
    const double beat = beat_of(own);
    own = without_stumbles(own, beat);
    if (own.size() >= kLeastForBeat && beat > 0)
      own = BeatTracker{set, all, free, beat}.completed(own);
    found = joined_halves(own);
  }
  if (found.empty()) {
    for (const Swing* swing : own) found.push_back(*swing);
  }
  for (std::size_t i = 1; i < found.size(); ++i) {
    Repetition &before = found[i - 1], &after = found[i];
    if (before.end <= after.start) continue;
    before.end = after.start = std::clamp((before.end + after.start) / 2, before.turn, after.turn);
  }
  return found;
}

}  // namespace limbwise::measures
