#include <utility>

#include "measures/src/comparing/likeness.hpp"
#include "measures/src/comparing/pairing.hpp"

namespace limbwise::comparing {
namespace {

using search::WarpingPath;
using Sides = BeforeAndAfter<Presence>;

constexpr Row kMargin = kRate / 2;  // Rows of rest that are kept around a movement.
constexpr double kOnset = 0.1;      // The activity by which a movement has begun.
constexpr double kLeastMovement = 4 * kOnset;
constexpr double kResting = 0.15;  // Of the highest speed.
constexpr Row kLongestSwing = 3 * kRate;
// More than for cycles: free warping finds some in anything.
constexpr double kMinWholeLikeness = 0.7;
constexpr double kGoodEnough = 0.9;  // The merit from which no other alignment is tried.

constexpr Row kSteadyingRows = kRate / 4;

/// A first row and a last.
using Ends = std::array<Row, 2>;

Stretch between(const Postures& postures, Ends ends) {
  return Stretch(postures).subspan(ends[0], ends[1] - ends[0] + 1);
}

/// From just before a running total of activity starts to rise until just after it stops.
Ends active(Curve moved) {
  const Row last = std::ssize(moved) - 1;
  if (moved.back() < kLeastMovement) return {0, last};
  return {std::max<Row>(first_from(moved, kOnset) - kMargin, 0),
          std::min(first_from(moved, moved.back() - kOnset) + kMargin, last)};
}

bool is_still(const Presence& side) {
  return spread(between(side.postures, active(side.moved))) < 1.5 * kStill;
}

/// The means of `parts` equal parts, from which jitter is gone.
Postures steadied(const Postures& postures, Row parts) {
  Postures means(parts, Posture::Zero());
  for (Row part = 0; part < parts; ++part) {
    const Row first = part * std::ssize(postures) / parts;
    const Row end = (part + 1) * std::ssize(postures) / parts;
    for (Row row = first; row < end; ++row) means[part] += postures[row];
    means[part] /= end - first;
  }
  return means;
}

Row steady_parts(const Presence& side) {
  const Row rows = std::ssize(side.postures);
  return std::max(rows / kSteadyingRows, std::min<Row>(rows, 4));
}

/// Whether it never leaves one posture but by jitter, however much of that adds up.
bool is_held(const Presence& side) {
  const Postures steady = steadied(side.postures, steady_parts(side));
  const Posture usual = steadied(steady, 1)[0];
  const double whole = spread(side.postures), slow = spread(steady);
  const double square_reach = kStill * kStill + (whole * whole - slow * slow);  // With the jitter.
  return whole < 1.5 * kStill && std::ranges::all_of(
                                     steady,
                                     [&](const Posture& posture) {
                                       return (posture - usual).squaredNorm() < square_reach;
                                     });
}

/// Whether each row is slow, beside the fastest between `ends`.
std::vector<bool> resting(Curve moved, Ends ends) {
  const auto speed = [&](Row row) {
    const Row before = std::max<Row>(row - 1, 0), after = std::min(row + 1, std::ssize(moved) - 1);
    return (moved[after] - moved[before]) / (after - before);
  };
  double fastest = 0;
  for (Row row = ends[0]; row <= ends[1]; ++row) fastest = std::max(fastest, speed(row));
  std::vector<bool> slow(moved.size());
  for (Row row = 0; row < std::ssize(moved); ++row) slow[row] = speed(row) <= kResting * fastest;
  return slow;
}

/// Just after the swing that is under way at `row` comes to rest, going `way`.
Row after_swing(const std::vector<bool>& slow, Row row, Row way) {
  const Row last = std::ssize(slow) - 1, room = way > 0 ? last - row : row;
  Row steps = 0;
  while (steps < kLongestSwing && steps < room && !slow[row + way * steps]) ++steps;
  if (steps > 0 && steps < kLongestSwing) steps += kMargin;
  return row + way * std::min(steps, room);
}

/// Each side's rows at two steps of a path. Where one has come to rest, the other finishes its
/// swing: to cut it there would hide that it goes further.
BeforeAndAfter<Ends> completed(const WarpingPath& path, Ends steps, const Sides& sides) {
  BeforeAndAfter<Ends> ends;
  BeforeAndAfter<std::vector<bool>> slow;
  for (int i : {0, 1}) {
    ends[i] = {path[steps[0]][i], path[steps[1]][i]};
    slow[i] = resting(sides[i].moved, ends[i]);
  }
  for (int end : {0, 1}) {
    for (int i : {0, 1}) {
      if (slow[1 - i][ends[1 - i][end]])
        ends[i][end] = after_swing(slow[i], ends[i][end], 2 * end - 1);
    }
  }
  return ends;
}

/// A path without the ends in which only one moves, and the running total of what both do.
struct Trimmed {
  WarpingPath path;
  std::vector<double> moved;
};

Trimmed trimmed(const WarpingPath& path, const Sides& sides) {
  constexpr Row kLag = kMargin / 2;
  const Row count = std::ssize(path);
  std::vector<double> moved(count);
  for (Row step = 0; step < count; ++step) {
    const Row to = (step + kLag / 2) % count, from = std::max<Row>(to - kLag, 0);
    const auto gain = [&](int i) {
      return sides[i].moved[path[to][i]] - sides[i].moved[path[from][i]];
    };
    moved[step] = (step ? moved[step - 1] : 0) + std::sqrt(gain(0) * gain(1)) / kLag;
  }
  const BeforeAndAfter<Ends> ends = completed(path, active(moved), sides);
  Row first = 0, last = count - 1;
  while (first < last && path[first + 1][0] <= ends[0][0] && path[first + 1][1] <= ends[1][0]) {
    ++first;
  }
  while (last > first && path[last - 1][0] >= ends[0][1] && path[last - 1][1] >= ends[1][1]) --last;
  return {{&path[first], &path[last] + 1}, {&moved[first], &moved[last] + 1}};
}

WarpingPath end_to_end(const Sides& sides, const BeforeAndAfter<Ends>& ends) {
  WarpingPath path = warp(shape_of(between(sides[0].postures, ends[0])),
                          shape_of(between(sides[1].postures, ends[1])));
  for (auto& step : path) step = {step[0] + ends[0][0], step[1] + ends[1][0]};
  return path;
}

Posture median_of(const Postures& postures) {
  Posture median;
  std::vector<double> column(postures.size());
  for (int c = 0; c < kPostureSize; ++c) {
    std::ranges::transform(postures, column.begin(), [c](const Posture& p) { return p[c]; });
    const auto upper = column.begin() + column.size() / 2;
    std::ranges::nth_element(column, upper);
    median[c] =
        (*upper + (column.size() % 2 ? *upper : *std::max_element(column.begin(), upper))) / 2;
  }
  return median;
}

/// Side `part` as a part of the other, as after a lead-in or a late start.
WarpingPath as_a_part(const Sides& sides, int part, bool same_stance) {
  const Ends span = active(sides[part].moved);
  const Stretch moving = between(sides[part].postures, span);
  Postures own(moving.begin(), moving.end()), other = sides[1 - part].postures;
  Posture offset = Posture::Zero();
  if (!same_stance) offset = median_of(sides[part].postures) - median_of(other);
  const double scale = std::hypot(spread(own), kStill);
  for (Posture& posture : own) posture /= scale;
  for (Posture& posture : other) posture = (posture + offset) / scale;
  WarpingPath path = warp(own, other, true);
  for (auto& step : path) {
    step[0] += span[0];
    if (part == 1) std::swap(step[0], step[1]);
  }
  path = trimmed(path, sides).path;
  return end_to_end(sides, completed(path, {0, std::ssize(path) - 1}, sides));
}

/// A recording's own rows along the smoothed path, at the mean of both paces.
std::vector<double> evened(const WarpingPath& path, const Sides& sides, int i) {
  std::vector<double> clock, own;
  for (const auto& step : path) clock.push_back((step[0] + step[1]) / 2.0), own.push_back(step[i]);
  const double span = clock.back() - clock.front();
  std::vector<double> places(nearest_row(span) + 1);
  const double pace = span / std::max<Row>(std::ssize(places) - 1, 1);
  for (Row p = 0; p < std::ssize(places); ++p) {
    places[p] = interpolated(clock, own, clock.front() + p * pace);
  }
  places = body::smoothed(places, 2);
  for (double& place : places) place = at_row(sides[i].rows, place);
  return places;
}

/// Rest is never quite still, so the time is taken over the middle of the activity.
std::optional<Change> duration_of(const Trimmed& along) {
  const double start = along.moved.front(), total = along.moved.back() - start;
  if (total < kLeastMovement) return std::nullopt;
  const auto first = along.path[first_from(along.moved, start + 0.05 * total)];
  const auto last = along.path[first_from(along.moved, start + 0.95 * total)];
  const auto seconds = [&](int i) { return std::array{double(last[i] - first[i]) / kRate}; };
  return duration_change(Cycle::kWhole, seconds(0), seconds(1));
}

Exercise unnamed() { return {Cycle::kWhole, "movement", ""}; }

Pairing pairing_along(const WarpingPath& path, const Sides& sides) {
  const Trimmed along = trimmed(path, sides);
  BeforeAndAfter<Postures> postures;
  BeforeAndAfter<CycleRows> rows;
  for (int i : {0, 1}) {
    postures[i].reserve(along.path.size());
    for (const auto& step : along.path) postures[i].push_back(sides[i].postures[step[i]]);
    rows[i].push_back(evened(along.path, sides, i));
  }
  return {unnamed(), std::move(rows), duration_of(along), likeness(postures[0], postures[1])};
}

/// Held postures have no moments to match, so each is followed evenly from start to end.
Pairing pairing_of_held(const Sides& sides) {
  const Row parts = std::min(steady_parts(sides[0]), steady_parts(sides[1]));
  const Row points = (std::ssize(sides[0].rows) + std::ssize(sides[1].rows)) / 2;
  BeforeAndAfter<CycleRows> rows;
  for (int i : {0, 1}) {
    auto& own = rows[i].emplace_back(points);
    for (Row p = 0; p < points; ++p) {
      own[p] = at_row(sides[i].rows, p * (sides[i].rows.size() - 1.0) / (points - 1));
    }
  }
  return {unnamed(), std::move(rows), std::nullopt,
          likeness(steadied(sides[0].postures, parts), steadied(sides[1].postures, parts))};
}

}  // namespace

Presence::Presence(const PostureTrack& track) : rows(track.present.begin(), track.present.end()) {
  postures.reserve(rows.size());
  for (const Row row : track.present) postures.push_back(track.postures[row]);
  moved = activity(postures);
  double total = 0;
  for (double& step : moved) total += std::exchange(step, total);
}

double Presence::share(const CycleRows& cycles) const {
  double within = kOnset;
  for (const auto& cycle : cycles) {
    within += interpolated(rows, moved, cycle.back()) - interpolated(rows, moved, cycle.front());
  }
  return within / (moved.back() + kOnset);
}

std::optional<Pairing> pair_wholes(const Sides& sides) {
  if (is_held(sides[0]) && is_held(sides[1])) {
    Pairing held = pairing_of_held(sides);
    if (held.likeness >= kMinWholeLikeness) return held;
    if (held.likeness == 0) return std::nullopt;  // No alignment makes two stances alike.
  }
  const bool one_rests = std::min(sides[0].moved.back(), sides[1].moved.back()) < kLeastMovement;
  if (one_rests && is_still(sides[0]) != is_still(sides[1])) return std::nullopt;
  std::optional<Pairing> best;
  double best_merit = -INFINITY;
  const auto is_good_enough = [&](const WarpingPath& path) {
    Pairing found = pairing_along(path, sides);
    const double before = sides[0].share(found.rows[0]), after = sides[1].share(found.rows[1]);
    const double merit = found.likeness - 0.5 * (1 - (before + after) / 2);
    const bool covers = std::max(before, after) >= kMinCoverage;
    if (found.likeness >= kMinWholeLikeness && covers && merit > best_merit) {
      best = std::move(found), best_merit = merit;
    }
    return best_merit >= kGoodEnough;
  };
  if (is_good_enough(end_to_end(sides, {active(sides[0].moved), active(sides[1].moved)})))
    return best;
  for (int part : {0, 1}) {
    for (bool same_stance : {true, false}) {
      if (is_good_enough(as_a_part(sides, part, same_stance))) return best;
    }
  }
  return best;
}

}  // namespace limbwise::comparing
