#include "capture/src/lift/views/matching.hpp"

#include "capture/src/lift/views/agreement.hpp"
#include "capture/src/lift/views/bundle_adjustment.hpp"
#include "capture/src/lift/views/synchronisation.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

using Verdict = Match::Verdict;

constexpr std::size_t kMostOffsets = 10;
constexpr Adjustment kRough{3, 24};
constexpr int kMostKnocks = 3;
constexpr double kSameOffset = 0.3;  // Seconds.
constexpr double kLeastKept = 0.4;   // Of the shared time. One knock leaves nearly half.
constexpr double kKnockTime = 0.5;   // Seconds left out on each side.
// Doubts, chosen on training/validate_views.py: the most for one take, and the leads that a mirror
// image needs over the plain one, and a partial overlap over the next best.
constexpr double kMostDoubt = -2.3, kMirrorLead = 0.7, kClearLead = 0.5;
constexpr double kWorstPosture = 8;  // Three times the worst of a simulated take.
constexpr double kWhole = 0.85;      // Of the shorter track.

/// Two tracks, fitted to each other at one offset.
struct Trial {
  Match match;
  bool is_mirrored = false;
  std::array<Station, 2> stations = {};
};

/// A logistic regression on simulated takes gave the weights.
double doubt_of(const Agreement& found, double share) {
  const double unlikeness = std::log(found.movement + 0.02) + std::log(found.wander + 0.005) +
                            0.3 * std::log(found.posture + 0.3);
  // Some short stretch of any two takes agrees by luck, and most phones film most of a take.
  const double doubt = unlikeness + 1 / std::sqrt(found.seconds) - 0.6 * std::log(share);
  // Any two people who keep still move alike, so only their postures tell them apart.
  return found.posture > kWorstPosture ? std::max(doubt, kMostDoubt) : doubt;
}

/// `expected` is for how many seconds the tracks could overlap; 0 if that says nothing.
Trial try_offset(const Track& first, const Track& second, double offset, double expected) {
  Trial trial{{}, second.is_mirrored, {{{&first}, {&second}}}};
  auto& [a, b] = trial.stations;
  b.offset = offset;
  const auto times = shared_times(a, b, kRough.moments);
  if (times.empty()) return trial;
  superimpose(a, b, times);
  adjust(trial.stations, kRough);
  const Agreement agreement = agreement_of(a, b);
  if (agreement.seconds < kShortestOverlap) return trial;
  const double middle = times[times.size() / 2];
  const double share = std::min(agreement.seconds / expected, 1.0);
  trial.match = {Verdict::kUnlike, doubt_of(agreement, share), middle - b.own_time(middle),
                 share >= kWhole};
  if (expected == 0 && std::abs(trial.match.offset - offset) > kSameOffset)
    trial.match.doubt = INFINITY;
  if (std::isnan(trial.match.doubt)) trial.match.doubt = INFINITY;
  return trial;
}

/// Tries again with the longer side of each knock.
Match without_knocks(Trial trial, double expected) {
  Track kept = *trial.stations[1].track;
  double from = -INFINITY, to = INFINITY;
  const Match uncut = trial.match;
  const double seconds = shared_seconds(trial.stations[0], trial.stations[1]);
  for (int knocks = 0; knocks < kMostKnocks; ++knocks) {
    const auto& [a, b] = trial.stations;
    const std::optional<double> knock = time_of_knock(a, b);
    if (!knock) break;
    const std::vector<double> times = shared_times(a, b);
    if (*knock > times[times.size() / 2]) {
      to = b.own_time(*knock) - kKnockTime;
    } else {
      from = b.own_time(*knock) + kKnockTime;
    }
    kept.keep(from, to);
    if (kept.runs.empty()) return {Verdict::kUnlike};
    trial = try_offset(*a.track, kept, trial.match.offset, expected);
  }
  // Cutting down two takes that differ would find a stretch that agrees by luck.
  const double share = shared_seconds(trial.stations[0], trial.stations[1]) / seconds;
  if (uncut.doubt >= kMostDoubt && share < kLeastKept) return uncut;
  trial.match.from = from, trial.match.to = to;
  return trial.match;
}

}  // namespace

Match match_tracks(const Track& first, const Track& second, std::optional<double> offset) {
  const auto candidates = offset ? std::vector<Candidate>{{0, *offset, false}, {0, *offset, true}}
                                 : likely_offsets(first, second, kMostOffsets);
  const double expected = offset ? 0 : std::min(first.seconds(), second.seconds());
  const Track mirrored = second.mirrored();
  std::vector<Trial> trials(candidates.size());
  runtime::parallel_for(trials.size(), [&](std::size_t i) {
    trials[i] = try_offset(first, candidates[i].is_mirrored ? mirrored : second,
                           candidates[i].offset, expected);
  });
  std::ranges::stable_sort(
      trials, {}, [](const Trial& one) { return one.match.doubt + kMirrorLead * one.is_mirrored; });
  if (trials.empty()) return {};
  const Trial& best = trials[0];
  if (best.match.doubt == INFINITY) return best.match;

  Match match = without_knocks(best, expected);
  const auto is_rival = [&](const Trial& one) {
    return !one.is_mirrored && one.match.doubt < best.match.doubt + kClearLead &&
           std::abs(one.match.offset - best.match.offset) > kSameOffset;
  };
  match.verdict = !(match.doubt < kMostDoubt) ? Verdict::kUnlike
                  : best.is_mirrored          ? Verdict::kMirrored
                  : !best.match.is_whole && std::ranges::any_of(trials, is_rival)
                      ? Verdict::kAmbiguous
                      : Verdict::kSameTake;
  return match;
}

}  // namespace limbwise::lift
