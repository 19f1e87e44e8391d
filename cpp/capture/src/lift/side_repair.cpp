#include "limbwise/lift/side_repair.hpp"

#include <bit>
#include <optional>
#include <vector>

namespace limbwise::lift {
namespace {

constexpr int kPairs = body::kPairedJoints / 2;
constexpr std::array<int, kPairs> kGroupOfPair = {0, 1, 1, 2, 3, 3, 3};
constexpr int kGroups = 4;

// Costs and distances are in units of the person's apparent radius.
constexpr float kSwitchCost = 0.2f;
constexpr float kBlindSwitchCost = 1;   // Where a group is out of sight.
constexpr float kCostPerSecond = 0.4f;  // For each exchanged group: labels are mostly right.
// A detector that exchanges shoulders and hips takes front for back, and so exchanges the limbs
// too.
constexpr Exchange kTrunk = 0b0101;
constexpr float kLeftBehindCost = 2;   // A second, for each group that does not follow the trunk.
constexpr double kMaxLookBack = 0.35;  // Seconds across which a limb's place says anything.

// No pair of a group closes by more than the jitter and this much a second.
constexpr float kJitter = 0.3f;
constexpr std::array<float, kGroups> kFastestClosing = {6, 40, 6, 50};

/// Two pairs whose left sides mostly point the same way, and the cost a second of their not.
struct Agreement {
  int pair, other;
  float cost;
};
constexpr std::array<Agreement, 3> kAgreements = {{{0, 1, 6}, {0, 3, 12}, {3, 4, 3}}};

/// From a pair's right joint to its left, in radii; nothing unless both are seen.
std::optional<Eigen::Vector2f> pair_vector(const Observation& frame, int pair, float radius) {
  if (!frame.seen(2 * pair) || !frame.seen(2 * pair + 1) || !(radius > 0)) return std::nullopt;
  return (frame.xy.col(2 * pair) - frame.xy.col(2 * pair + 1)) / radius;
}

/// The cost a second of each exchange holding in this frame.
std::array<float, kExchanges> state_costs(const Observation& frame, float radius) {
  std::array<float, kExchanges> costs;
  for (Exchange e = 0; e < kExchanges; ++e) {
    const int count = std::popcount(e);
    costs[e] = (e & kTrunk) != kTrunk
                   ? kCostPerSecond * count
                   : kCostPerSecond * kGroups + kLeftBehindCost * (kGroups - count);
  }
  for (const auto [pair, other, cost] : kAgreements) {
    const auto a = pair_vector(frame, pair, radius), b = pair_vector(frame, other, radius);
    if (!a || !b) continue;
    const float aligned = cost * a->dot(*b);
    for (Exchange e = 0; e < kExchanges; ++e) {
      const bool turned = ((e >> kGroupOfPair[pair]) ^ (e >> kGroupOfPair[other])) & 1;
      costs[e] += std::max(turned ? aligned : -aligned, 0.f);
    }
  }
  return costs;
}

struct Evidence {
  /// The cost of saying that the sides were exchanged, less that of saying that they were not.
  float against = 0;
  /// Halfway between two labellings, a detector puts left and right on one spot.
  bool collapsed = false;
};

/// Compares a group in frame `i` with an earlier frame; nothing if they share no pair.
/// Extrapolation keeps limbs that cross from seeming to bounce.
std::optional<Evidence> compare(body::Times times, std::span<const Observation> frames, int group,
                                std::size_t earlier, std::size_t i, float radius) {
  std::optional<Evidence> evidence;
  const double step = times[i] - times[earlier];
  for (int pair = 0; pair < kPairs; ++pair) {
    const auto apart = [&](std::size_t at) {
      return at < frames.size() ? pair_vector(frames[at], pair, radius) : std::nullopt;
    };
    if (kGroupOfPair[pair] != group) continue;
    const auto before = apart(earlier), now = apart(i);
    if (!before || !now) continue;
    float kept = (*now - *before).norm(), exchanged = (*now + *before).norm();
    const auto extrapolate = [&](std::size_t far, std::size_t near, const Eigen::Vector2f& from,
                                 const Eigen::Vector2f& to) {
      const auto outer = apart(far);
      if (!outer) return;
      const Eigen::Vector2f ahead =
          from + (from - *outer) * float(step / std::abs(times[near] - times[far]));
      kept = std::min(kept, (to - ahead).norm());
      exchanged = std::min(exchanged, (to + ahead).norm());
    };
    extrapolate(earlier - 1, earlier, *before, *now);
    extrapolate(i + 1, i, *now, *before);
    if (!evidence) evidence.emplace();
    evidence->against += exchanged - kept;
    evidence->collapsed |= before->norm() - now->norm() > kJitter + kFastestClosing[group] * step;
  }
  return evidence;
}

/// What switching a group at frame `i` costs. A group that has collapsed is marked unseen.
float transition_cost(body::Times times, std::span<Observation> frames, int group, std::size_t i,
                      float radius) {
  for (std::size_t earlier = i; earlier-- > 0 && times[i] - times[earlier] <= kMaxLookBack;) {
    const auto evidence = compare(times, frames, group, earlier, i, radius);
    if (!evidence) continue;
    if (!evidence->collapsed) return evidence->against;
    for (int j = 0; j < body::kPairedJoints; ++j) {
      if (kGroupOfPair[j / 2] == group) frames[i].confidence[j] = 0;
    }
    break;
  }
  return kBlindSwitchCost;
}

}  // namespace

void exchange_sides(Observation& frame, Exchange exchange) {
  for (int pair = 0; pair < kPairs; ++pair) {
    if (!(exchange >> kGroupOfPair[pair] & 1)) continue;
    frame.xy.col(2 * pair).swap(frame.xy.col(2 * pair + 1));
    std::swap(frame.confidence[2 * pair], frame.confidence[2 * pair + 1]);
  }
}

ExchangeCosts::ExchangeCosts() {
  costs_.fill(kSwitchCost);
  costs_[0] = 0;
}

std::array<Exchange, kExchanges> ExchangeCosts::advance(body::Times times,
                                                        std::span<Observation> frames,
                                                        std::size_t i) {
  const float radius = frames[i].radius(), step = times[i] - times[i - 1];
  std::array<float, kGroups> groups;
  for (int g = 0; g < kGroups; ++g) groups[g] = transition_cost(times, frames, g, i, radius);
  const auto holding = state_costs(frames[i], radius);
  // A low frame rate shows less of how limbs pass each other, so it has to be more convincing.
  std::array<float, kExchanges> change{}, next;
  for (Exchange c = 1; c < kExchanges; ++c) {
    change[c] = kSwitchCost * std::max(1.f, 30 * step);
    for (int g = 0; g < kGroups; ++g) change[c] += (c >> g & 1) * groups[g];
  }
  std::array<Exchange, kExchanges> previous{};
  for (Exchange to = 0; to < kExchanges; ++to) {
    next[to] = costs_[0] + change[to];
    for (Exchange from = 1; from < kExchanges; ++from) {
      const float cost = costs_[from] + change[from ^ to];
      previous[to] = cost < next[to] ? from : previous[to];
      next[to] = std::min(next[to], cost);
    }
    next[to] += step * holding[to];
  }
  const float least = std::ranges::min(next);
  for (int e = 0; e < kExchanges; ++e) costs_[e] = next[e] - least;
  return previous;
}

Exchange ExchangeCosts::best() const {
  auto ending = costs_;
  ending[0] -= kSwitchCost;
  return static_cast<Exchange>(std::ranges::min_element(ending) - ending.begin());
}

std::size_t repair_sides(body::Times times, std::span<Observation> frames) {
  ExchangeCosts costs;
  std::vector<std::array<Exchange, kExchanges>> previous(frames.size());
  for (std::size_t i = 1; i < frames.size(); ++i) previous[i] = costs.advance(times, frames, i);
  std::size_t changed = 0;
  Exchange exchange = costs.best();
  for (std::size_t i = frames.size(); i-- > 0; exchange = previous[i][exchange]) {
    exchange_sides(frames[i], exchange);
    changed += exchange != 0;
  }
  return changed;
}

}  // namespace limbwise::lift
