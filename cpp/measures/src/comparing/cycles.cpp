#include <functional>

#include "limbwise/runtime/interruption.hpp"
#include "measures/src/comparing/likeness.hpp"
#include "measures/src/comparing/pairing.hpp"

namespace limbwise::comparing {
namespace {

constexpr int kPoints = 61;
constexpr double kMinLikeness = 0.65;
constexpr double kSameExercise = 0.85;  // The likeness from which a recording's sets are pooled.

/// One recording's cycles of one exercise.
struct Group {
  Exercise exercise;
  std::vector<Marks> cycles;
  Postures postures;  // Their mean at each point, with the turn in the middle.
};

using Pair = BeforeAndAfter<Group>;

/// Which angle leads a repetition can be a near thing, so only a gait must be equal.
double likeness_of(const Group& a, const Group& b) {
  const bool repeated =
      a.exercise.cycle == Cycle::kRepetition && b.exercise.cycle == Cycle::kRepetition;
  return repeated || a.exercise == b.exercise ? likeness(a.postures, b.postures) : 0;
}

/// Rows in even steps up to the cycle's turn, which comes at the share `turn`, and from there on.
std::vector<double> spread_out(const Marks& cycle, double turn = 0.5) {
  std::vector<double> rows(kPoints);
  for (int p = 0; p < kPoints; ++p) {
    rows[p] = interpolated(Marks{0, turn, 1}, cycle, p / (kPoints - 1.0));
  }
  return rows;
}

Postures at_rows(const Postures& postures, Curve rows) {
  Postures found;
  found.reserve(rows.size());
  for (const double row : rows) found.push_back(at_row(postures, row));
  return found;
}

void add_to(Postures& sums, const Postures& postures, double weight) {
  for (int p = 0; p < kPoints; ++p) sums[p] += weight * postures[p];
}

Group group_of(const Exercise& exercise, std::vector<Marks> cycles, const Postures& postures) {
  Postures means(kPoints, Posture::Zero());
  for (const Marks& cycle : cycles) {
    add_to(means, at_rows(postures, spread_out(cycle)), 1.0 / cycles.size());
  }
  return {exercise, std::move(cycles), std::move(means)};
}

std::vector<Group> groups_of(std::span<const CycleSet> sets, const Postures& postures) {
  std::vector<CycleSet> largest_first(sets.begin(), sets.end());
  std::erase_if(largest_first, [](const CycleSet& set) { return set.cycles.empty(); });
  std::ranges::stable_sort(largest_first, std::greater(),
                           [](const CycleSet& set) { return set.cycles.size(); });
  std::vector<Group> groups;
  for (const auto& [exercise, cycles] : largest_first) {
    runtime::checkpoint();
    Group group = group_of(exercise, cycles, postures);
    const auto old = std::ranges::find_if(
        groups, [&](const Group& one) { return likeness_of(one, group) >= kSameExercise; });
    if (old == groups.end()) {
      groups.push_back(std::move(group));
      continue;
    }
    old->cycles.insert(old->cycles.end(), cycles.begin(), cycles.end());
    if (old->exercise.side != exercise.side) old->exercise.side.clear();
  }
  for (Group& group : groups) std::ranges::sort(group.cycles);
  return groups;
}

/// The row at which a swing comes to rest. Rest is never still, so the extreme itself may lie
/// anywhere in it. The end is foreseen instead from when the swing is half and four fifths done.
double swing_end(Curve curve, Row origin, Row goal) {
  const auto done = [&](double share) {
    return body::crossing(curve, origin, goal, std::lerp(curve[origin], curve[goal], share));
  };
  const double most = done(0.8), foreseen = most + 1.44 * (most - done(0.5));
  return std::clamp<double>(foreseen, std::min(origin, goal), std::max(origin, goal));
}

/// The group's exercise in a recording where it was too small or odd to be counted.
Group found_again(const Group& group, const PostureTrack& track, double least_likeness) {
  const Postures& model = group.postures;
  const Posture way = (model[kPoints / 2] - (model.front() + model.back()) / 2).normalized();
  std::vector<double> curve(track.postures.size(), NAN);
  for (const Row row : track.present) curve[row] = track.postures[row].dot(way);
  curve = body::smoothed(curve, 2);
  double low = INFINITY, high = -INFINITY;
  for (const Row row : track.present) {
    low = std::min(low, curve[row]), high = std::max(high, curve[row]);
  }
  const double prominence = std::max(0.4 * (high - low), 1.5 * kStill);
  const auto turns = body::turning_points(curve, std::vector(curve.size(), prominence));

  std::vector<Marks> cycles;
  runtime::PeriodicCheckpoint checkpoints(64);
  for (std::size_t k = 1; k + 1 < turns.size(); ++k) {
    checkpoints.step();
    const Row rise = turns[k - 1], turn = turns[k], fall = turns[k + 1];
    const auto is_gap = [](double value) { return std::isnan(value); };
    if (curve[turn] <= curve[rise] || std::any_of(&curve[rise], &curve[fall], is_gap)) continue;
    const Marks cycle{swing_end(curve, turn, rise), double(turn), swing_end(curve, turn, fall)};
    if (cycle[0] < cycle[2] &&
        likeness(model, at_rows(track.postures, spread_out(cycle))) >= least_likeness) {
      cycles.push_back(cycle);
    }
  }
  return group_of(group.exercise, std::move(cycles), track.postures);
}

/// A few repetitions that were counted in an erratic set must not stand for all of it.
void fill_out(Group& group, const PostureTrack& track) {
  if (group.exercise.cycle == Cycle::kStride) return;
  Group again = found_again(group, track, kSameExercise);
  if (again.cycles.size() >= 1.5 * group.cycles.size() + 1) group = std::move(again);
}

/// The rows of one cycle that match the model's points.
std::vector<double> refined(const std::vector<double>& rows, const Postures& postures,
                            const Postures& model) {
  std::vector<KnownMean> matches(kPoints);
  for (const auto& [point, own] : warp(model, shape_of(at_rows(postures, rows)))) {
    matches[point].add(own);
  }
  std::vector<double> points(kPoints);
  std::ranges::transform(matches, points.begin(), &KnownMean::value);
  points.front() = 0, points.back() = kPoints - 1;
  points = body::smoothed(points, 3);
  for (double& point : points) point = at_row(rows, point);
  return points;
}

Pairing paired(const Pair& groups, const BeforeAndAfter<PostureTrack>& tracks) {
  BeforeAndAfter<std::vector<double>> seconds;
  double turn = 0;
  for (int i : {0, 1}) {
    for (const auto& [start, furthest, end] : groups[i].cycles) {
      seconds[i].push_back((end - start) / kRate);
      turn += (furthest - start) / (end - start) / (2 * groups[i].cycles.size());
    }
  }
  Pairing pairing{groups[0].exercise,
                  {},
                  duration_change(groups[0].exercise.cycle, seconds[0], seconds[1]),
                  likeness_of(groups[0], groups[1])};
  if (pairing.exercise.side != groups[1].exercise.side) pairing.exercise.side.clear();

  Postures model(kPoints, Posture::Zero());
  for (int i : {0, 1}) {
    for (const Marks& cycle : groups[i].cycles) {
      const auto& rows =
          pairing.rows[i].emplace_back(spread_out(cycle, std::clamp(turn, 0.2, 0.8)));
      add_to(model, shape_of(at_rows(tracks[i].postures, rows)), 1.0 / groups[i].cycles.size());
    }
  }
  model = shape_of(model);
  for (int i : {0, 1}) {
    for (auto& rows : pairing.rows[i]) {
      runtime::checkpoint();
      rows = refined(rows, tracks[i].postures, model);
    }
  }
  return pairing;
}

/// Each group is used once, the best fits first.
std::vector<Pair> matched(const BeforeAndAfter<std::vector<Group>>& groups) {
  std::vector<std::tuple<double, std::size_t, std::size_t>> ranks;
  for (std::size_t i = 0; i < groups[0].size(); ++i) {
    runtime::checkpoint();
    for (std::size_t j = 0; j < groups[1].size(); ++j) {
      const double alike = likeness_of(groups[0][i], groups[1][j]);
      // Of two that fit, a set counts for more than a lone repetition.
      const double fewer = std::min(groups[0][i].cycles.size(), groups[1][j].cycles.size());
      if (alike >= kMinLikeness) ranks.emplace_back(0.1 / fewer - alike, i, j);
    }
  }
  std::ranges::sort(ranks);
  std::vector<bool> used_before(groups[0].size()), used_after(groups[1].size());
  std::vector<Pair> pairs;
  for (const auto& [rank, i, j] : ranks) {
    if (used_before[i] || used_after[j]) continue;
    used_before[i] = used_after[j] = true;
    pairs.push_back({groups[0][i], groups[1][j]});
  }
  return pairs;
}

/// One of the two largest sets of either recording, if it can be found in the other.
std::vector<Pair> one_sided(const BeforeAndAfter<std::vector<Group>>& groups,
                            const BeforeAndAfter<PostureTrack>& tracks) {
  std::vector<std::pair<const Group*, int>> sets;
  for (int own : {0, 1}) {
    for (const Group& group : groups[own]) {
      if (group.exercise.cycle == Cycle::kRepetition) sets.emplace_back(&group, own);
    }
  }
  std::ranges::stable_sort(sets, std::greater(),
                           [](auto& set) { return set.first->cycles.size(); });
  sets.resize(std::min<std::size_t>(sets.size(), 2));
  for (const auto& [group, own] : sets) {
    const Group twin = found_again(*group, tracks[1 - own], kMinLikeness);
    if (!twin.cycles.empty()) return {own ? Pair{twin, *group} : Pair{*group, twin}};
  }
  return {};
}

}  // namespace

std::vector<Pairing> pair_cycles(const BeforeAndAfter<std::span<const CycleSet>>& sets,
                                 const BeforeAndAfter<PostureTrack>& tracks) {
  const BeforeAndAfter<std::vector<Group>> groups{groups_of(sets[0], tracks[0].postures),
                                                  groups_of(sets[1], tracks[1].postures)};
  std::vector<Pair> pairs = matched(groups);
  if (pairs.size() == 1) {
    for (int i : {0, 1}) fill_out(pairs[0][i], tracks[i]);
  }
  if (pairs.empty()) pairs = one_sided(groups, tracks);
  std::vector<Pairing> pairings;
  for (const Pair& pair : pairs) pairings.push_back(paired(pair, tracks));
  std::ranges::stable_sort(pairings, std::greater(), [](const Pairing& one) {
    return one.duration->before * one.rows[0].size() + one.duration->after * one.rows[1].size();
  });
  return pairings;
}

}  // namespace limbwise::comparing
