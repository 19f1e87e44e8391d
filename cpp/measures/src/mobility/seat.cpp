#include "limbwise/measures/mobility/seat.hpp"

#include <optional>
#include <ranges>

#include "limbwise/body/centre_of_mass.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;
using Eigen::Vector3d;

// In legs. The first three are of the hips above the ankles.
constexpr double kLowestSeat = 0.25, kHighestSeat = 0.8, kStanding = 0.87;
constexpr double kLeastRise = 0.15, kStill = 0.25, kSameSeat = 0.08;
// How far the centre of mass is behind the ankles: further than anyone balances, and than most do.
constexpr double kOffBalance = 0.12, kBehind = 0.05;
constexpr double kLean = 10, kLyingBack = -15;  // Degrees.
constexpr Row kLongestLean = 3 * kRate, kLongestStand = 10 * kRate, kLongestErrand = 180 * kRate;
constexpr double kInLine = 0.13;  // One less the cosine of 30 degrees.
constexpr std::array<int, 8> kBearing = {kLeftShoulder, kRightShoulder, kLeftHip,   kRightHip,
                                         kLeftKnee,     kRightKnee,     kLeftAnkle, kRightAnkle};

/// A way up from about a seat's height, in rows.
struct Ascent {
  Row low, high;
  double lift, end;
  double sat = NAN;  ///< When the hips came down before it.
  double start = NAN;
  double behind = NAN;
  bool is_seated = false;
};

/// The hips' height and its turning points.
struct Hips {
  explicit Hips(const Signals& signals)
      : height(smoothed(curve_of(signals, [&](Row row) { return signals.hip_height(row); }), 2)),
        turns(turns_of(height, kLeastRise)) {}

  bool links_seat_and_stand(Row low, Row high) const {
    return height[low] > kLowestSeat && height[low] < kHighestSeat && height[high] > kStanding &&
           !has_gap(height, std::min(low, high), std::max(low, high));
  }

  std::vector<double> height;
  std::vector<Row> turns;
};

double behind_feet(const Signals& signals, Row row) {
  const Pose& pose = signals.poses[row];
  if (kChest.in(pose).hasNaN()) return NAN;
  const Vector3d offset = kFeet.in(pose) - centre_of_mass(pose, 1);
  return offset.dot(signals.ahead[row]) / signals.leg;
}

/// Whether the hips rise on bent knees that are seen, and on feet that stay down, to a
/// balanced stand. Someone who slides up a wall is still behind their feet.
bool stands_up(const Signals& signals, Row lift, Row end) {
  const Pose &down = signals.poses[lift], &up = signals.poses[end];
  const auto lower = [](const Pose& pose) {
    return std::min(pose(1, kLeftAnkle), pose(1, kRightAnkle));
  };
  const double still = kStill * signals.leg;
  const auto rests = [&](int joint, Row until) {
    for (Row row = signals.clamped(lift - kRate / 2); row <= until; ++row) {
      if ((signals.poses[row].col(joint) - down.col(joint)).norm() > still) return false;
    }
    return true;
  };
  // Either the hips were at rest, or they came down just now, over feet that stay.
  const Row rising = (2 * lift + end) / 3;
  if (!rests(kLeftHip, lift) && !(rests(kLeftAnkle, rising) && rests(kRightAnkle, rising)))
    return false;
  for (const int thigh : {kLeftThigh, kRightThigh}) {
    if (!(kLinks[thigh].in(down).normalized().dot(signals.ahead[lift]) > 0.4)) return false;
  }
  Mean seen;
  for (Row row = lift; row <= end; ++row) {
    seen.add(signals.seen[row][kLeftKnee] || signals.seen[row][kRightKnee]);
  }
  const Vector3d apart = down.col(kLeftAnkle) - down.col(kRightAnkle);
  const auto behind = [&](Row row) { return behind_feet(signals, row); };
  return seen.value() > 0.5 && std::abs(lower(up) - lower(down)) < still &&
         std::abs(apart.y()) < still && apart.norm() < 0.8 * signals.leg &&
         !(behind(least_row(behind, lift, end)) > 1.5 * kOffBalance);
}

/// Finds the start, and whether the balance before it shows a seat.
void read_trunk(const Signals& signals, Curve height, Ascent& ascent) {
  const Row lift = static_cast<Row>(ascent.lift), end = static_cast<Row>(ascent.end);
  Row first = lift;
  while (first > 0 && lift - first < kLongestLean && height[first - 1] < height[lift] + 0.05)
    --first;
  std::vector<double> lean, behind;
  for (Row row = first; row <= end; ++row) {
    const Vector3d trunk = kChest.in(signals.poses[row]) - signals.pelvis[row];
    lean.push_back(kDegrees * std::atan2(trunk.dot(signals.ahead[row]), trunk.y()));
    behind.push_back(behind_feet(signals, row));
  }
  lean = smoothed(lean, 2), behind = smoothed(behind, 2);
  const Row off = lift - first;
  const Row furthest = least_row([&](Row row) { return -lean[row]; }, off, end - first);
  const Row upright = least_row([&](Row row) { return lean[row]; }, 0, off);
  ascent.behind = behind[least_row([&](Row row) { return -behind[row]; }, 0, off)];
  // Having to lean in order to get up is a sign of a seat too.
  const double leaning = std::clamp((lean[furthest] - lean[upright]) / kLean, 0.0, 1.0);
  if (lean[off] < kLyingBack) ascent.behind = NAN;  // As in the arms of a dancing partner.
  ascent.is_seated = ascent.behind > std::lerp(kOffBalance, kBehind, leaning);
  // The last time that the trunk was back, not an earlier shift in the seat.
  const std::vector<Row> turns = turns_of(Curve(lean).first(furthest + 1), kLean / 2);
  ascent.start = ascent.lift;
  if (turns.size() < 2) return;
  const Row back = turns[turns.size() - 2], forwards = turns.back();
  if (lean[forwards] > lean[back] && !has_gap(lean, back, forwards)) {
    // Hips seem to rise a little as the trunk leans, so the lean is the surer sign.
    const double latest = part_way(height, ascent.high, ascent.low, 0.8);
    ascent.start = std::min(latest, first + arrival(lean, forwards, back));
    ascent.lift = std::max(ascent.lift, ascent.start);
  }
}

Row shot_end(const Signals& signals, Row row) {
  return *std::ranges::upper_bound(signals.shots, row);
}

std::vector<Ascent> ascents_from_seat(const Signals& signals, const Hips& hips, bool has_seat) {
  std::vector<Ascent> ascents;
  runtime::PeriodicCheckpoint checkpoints(256);
  for (std::size_t i = 0; i + 1 < hips.turns.size(); ++i) {
    checkpoints.step();
    const Row low = hips.turns[i], high = hips.turns[i + 1];
    if (!hips.links_seat_and_stand(low, high)) continue;
    Ascent ascent{low, high, arrival(hips.height, high, low), arrival(hips.height, low, high)};
    const Row lift = static_cast<Row>(ascent.lift), end = static_cast<Row>(ascent.end);
    if (lift >= end || !stands_up(signals, lift, end)) continue;
    if (i > 0 && hips.links_seat_and_stand(low, hips.turns[i - 1])) {
      ascent.sat = arrival(hips.height, hips.turns[i - 1], low);
    }
    read_trunk(signals, hips.height, ascent);
    ascents.push_back(ascent);
  }
  // A seat that is beyond doubt is still there for the rises before and after.
  const auto spread_seat = [&](auto in_order) {
    const Ascent *sure = nullptr, *last = nullptr;
    for (Ascent& next : in_order) {
      const auto near = [&](const Ascent& earlier, const Ascent& later) {
        return later.low < shot_end(signals, earlier.low) &&
               std::fmin(later.sat, later.lift) - earlier.end < kLongestStand;
      };
      const bool is_same =
          sure && (last->low < next.low ? near(*last, next) : near(next, *last)) &&
          std::abs(hips.height[next.low] - hips.height[sure->low]) < kSameSeat &&
          (signals.pelvis[next.low] - signals.pelvis[sure->low]).norm() < kStill * signals.leg;
      next.is_seated |= is_same;
      sure = next.behind > kOffBalance ? &next : is_same ? sure : nullptr;
      last = &next;
    }
  };
  spread_seat(std::span(ascents)), spread_seat(std::span(ascents) | std::views::reverse);
  std::erase_if(ascents, [&](const Ascent& ascent) { return !has_seat && !ascent.is_seated; });
  return ascents;
}

std::optional<UpAndGo> up_and_go_from(const Signals& signals, const Hips& hips, const Ascent& up) {
  const Row limit = std::min(shot_end(signals, up.low), up.low + kLongestErrand);
  const double seat = hips.height[up.low];
  auto turn = std::ranges::upper_bound(hips.turns, up.high);
  while (turn != hips.turns.end() && *turn < limit && hips.height[*turn] > seat + kLeastRise)
    ++turn;
  if (turn == hips.turns.end() || *turn >= limit) return std::nullopt;
  const Row low = *turn, high = turn[-1], upright = static_cast<Row>(up.end);
  if (!hips.links_seat_and_stand(low, high)) return std::nullopt;
  const double sinks = arrival(hips.height, low, high), sits = arrival(hips.height, high, low);

  const auto outwards = [&](Row row) { return signals.ahead[row].dot(signals.ahead[up.low]); };
  const double back = outwards(least_row(outwards, upright, low));
  if (!(back < -0.7 && outwards(low) > 0)) return std::nullopt;
  Row turns = upright, turned = upright, returns = static_cast<Row>(sinks);
  while (!(outwards(turned) < back + kInLine)) ++turned;
  if (turned > returns) return std::nullopt;
  for (Row row = upright; row < turned; ++row) {
    if (outwards(row) > 1 - kInLine) turns = row;
  }
  while (!(outwards(returns) < back + kInLine)) --returns;

  const auto away = [&](Row row) {
    return level(signals.pelvis[row] - signals.pelvis[up.low]).norm();
  };
  const double distance = away(least_row([&](Row row) { return -away(row); }, upright, low));
  const bool inferred =
      has_gap(hips.height, up.low, low) ||
      signals.inferred(static_cast<Row>(up.start), static_cast<Row>(sits), kBearing);
  UpAndGo found{{up.start, up.end, std::max<double>(turns, up.end),
                 std::max<double>(turned, up.end), std::max<double>(returns, up.end), sits},
                distance,
                away(low),
                inferred};
  for (double& mark : found.marks) mark = signals.time(mark);
  return found;
}

}  // namespace

std::vector<SitToStand> find_sit_to_stands(const Signals& signals, bool has_seat) {
  const Hips hips(signals);
  std::vector<SitToStand> rises;
  for (const Ascent& up : ascents_from_seat(signals, hips, has_seat)) {
    rises.push_back({.start = signals.time(up.start),
                     .seat_off = signals.time(up.lift),
                     .end = signals.time(up.end),
                     .rise = (hips.height[up.high] - hips.height[up.low]) * signals.leg,
                     .rest = std::max(up.start - up.sat, 0.0) / kRate,
                     .inferred = signals.inferred(static_cast<Row>(up.start),
                                                  static_cast<Row>(up.end), kBearing)});
  }
  return rises;
}

std::vector<UpAndGo> find_up_and_gos(const Signals& signals, bool has_seat) {
  const Hips hips(signals);
  std::vector<UpAndGo> found;
  for (const Ascent& up : ascents_from_seat(signals, hips, has_seat)) {
    if (const auto one = up_and_go_from(signals, hips, up)) found.push_back(*one);
  }
  return found;
}

}  // namespace limbwise::mobility
