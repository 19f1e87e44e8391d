#include "measures/src/comparing/pairing.hpp"

namespace limbwise::comparing {
namespace {

struct TimingError {
  double seconds, share;
};

/// What the time of each kind of `Cycle` may be off by.
constexpr TimingError kTimingErrors[] = {{0.05, 0.11}, {0.03, 0.03}, {0.1, 0.1}};

constexpr double kLoose = 0.85, kClose = 0.9;  // Likenesses.

/// Whether both show a gait, but never the same.
bool differ_in_gait(const Recording& before, const Recording& after) {
  bool both = false;
  for (const CycleSet& a : before.sets) {
    for (const CycleSet& b : after.sets) {
      if (a.exercise.cycle != Cycle::kStride || b.exercise.cycle != Cycle::kStride) continue;
      if (a.exercise.lead == b.exercise.lead) return false;
      both = true;
    }
  }
  return both;
}

Alignment with_shares(std::vector<Pairing> pairings, const BeforeAndAfter<Presence>& sides) {
  BeforeAndAfter<double> shares{};
  for (const Pairing& pairing : pairings) {
    for (int i : {0, 1}) shares[i] = std::min(shares[i] + sides[i].share(pairing.rows[i]), 1.0);
  }
  return {std::move(pairings), shares};
}

}  // namespace

Change duration_change(Cycle cycle, Curve before, Curve after) {
  const auto [seconds, share] = kTimingErrors[static_cast<int>(cycle)];
  return change_of(before, after, std::hypot(seconds, share * (mean(before) + mean(after)) / 2));
}

Alignment align(const Recording& before, const Recording& after) {
  const BeforeAndAfter<PostureTrack> tracks = shared_postures(before, after);
  if (tracks[0].postures.empty()) return {};
  const BeforeAndAfter<Presence> sides{Presence(tracks[0]), Presence(tracks[1])};
  Alignment found = with_shares(pair_cycles({before.sets, after.sets}, tracks), sides);
  const auto [least, most] = std::ranges::minmax(found.shares);
  const bool covered = most >= kMinCoverage;
  // Swings that were taken for repetitions by chance fit loosely, and leave much of one side out.
  const bool by_chance = covered && least < kMinCoverage && found.pairings[0].likeness < kLoose;
  if ((covered && !by_chance) || differ_in_gait(before, after)) return found;
  auto whole = pair_wholes(sides);
  if (!whole || (by_chance && whole->likeness < kClose)) return found;
  return with_shares({std::move(*whole)}, sides);
}

}  // namespace limbwise::comparing
