#include "limbwise/measures/mobility/gait.hpp"

#include <functional>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"
#include "measures/src/mobility/swings.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;
using Eigen::Vector3d;

constexpr double kQuickestStep = 0.18 * kRate, kSlowestStep = 4 * kRate;
constexpr double kSharpestTurn = 0.64;  // In one step: the cosine of 50 degrees.
constexpr double kUpright = 0.6;        // The cosine of the trunk's lean.
// In legs: the hips above the ankles, which a lunge takes lower, and the rise of a stair.
constexpr double kLowestHips = 0.65, kLowestHipsInRun = 0.45, kStair = 0.16;
constexpr double kHighestLanding = 0.28;  // Legs above the other foot, at the front of a swing.
constexpr double kQuickStride = 0.85 * kRate, kSlowStride = 2.5 * kRate;
constexpr double kStraightLeg = 0.85, kFullSwing = 0.6, kSwingOnBelt = 0.5;  // Legs.
constexpr double kSettling = 0.15 * kRate;  // From a walker's heel strike until the foot lies flat.
// A foot's own share of its swing is 1 over the floor, a half on a belt, and 0 going backwards.
constexpr double kForwards = 0.25, kOverground = 0.75;
constexpr int kFewestSteps = 3, kCertainSteps = 8;  // Fewer may be part of a dance.

/// A swing, with what tells a step from a kick, a lunge or a dancer's rocking.
struct Candidate : FootSwing {
  double advance;  ///< The foot's own share of the swing.
  double lift;     ///< Legs above the other foot, as it passes.
  double hips;     ///< Legs above that foot.
  double gap;      ///< Rows since the swing before it.
  double flat;     ///< The row in which the foot that has landed lies flat.
  double length;
  bool is_step;
};
using Bout = std::span<const Candidate>;

std::vector<Candidate> candidates_of(const Signals& signals) {
  const std::vector<FootSwing> swings = find_swings(signals);
  const Row count = std::ssize(swings);
  // The middle of a swing that is mostly cut off comes before the other foot lies flat.
  const auto other_flat = [&](Row i) {
    const double beside =
        std::max(swings[std::max<Row>(i - 1, 0)].size, swings[std::min(i + 1, count - 1)].size);
    const bool is_cut = std::isnan(swings[i].release + swings[i].heel_strike);
    return is_cut && swings[i].size < 0.6 * beside ? NAN : swings[i].middle;
  };
  std::vector<Candidate> candidates;
  for (Row i = 0; i < count; ++i) {
    const FootSwing& swing = swings[i];
    const Pose &first = signals.poses[swing.first], &last = signals.poses[swing.last];
    const Pose& passing = signals.poses[swing.pass];
    const Vector3d carried = level(last.col(swing.ankle()) - first.col(swing.ankle()));
    const double advance = carried.dot(signals.ahead[swing.pass]) / signals.leg / swing.size;

    const double settled = swing.catches + kSettling / (swing.running ? 2 : 1);
    const double next = i + 1 < count && swings[i + 1].follows ? other_flat(i + 1) : NAN;
    const double flat = next < settled + kRate ? next : settled;
    const Vector3d step =
        signals.joint(swing.ankle(), flat) - signals.joint(swing.other_ankle(), other_flat(i));

    const auto hips = [&](Row row) {
      return (signals.pelvis[row].y() - kFeet.in(signals.poses[row]).y()) / signals.leg;
    };
    // A lunge sinks only after its foot has landed.
    const Row until = signals.clamped(std::lround(std::fmax(flat, swing.last)));
    // A lifted knee also puts one foot ahead of the other, but high in the air.
    const double raised = (last(1, swing.ankle()) - last(1, swing.other_ankle())) / signals.leg;
    const bool is_step =
        advance > kForwards && (swing.running || raised < kHighestLanding) &&
        torso_frame(passing)(1, 1) > kUpright &&
        hips(least_row(hips, swing.last, until)) >
            (swing.running ? kLowestHipsInRun : kLowestHips) &&
        signals.ahead[swing.first].dot(signals.ahead[swing.last]) > kSharpestTurn &&
        !(std::abs(step.y()) > kStair * signals.leg);
    const double lift = (passing(1, swing.ankle()) - passing(1, swing.other_ankle())) / signals.leg;
    const double gap = swing.follows ? swing.middle - swings[i - 1].middle : NAN;
    candidates.push_back({swing, advance, lift, signals.hip_height(swing.pass), gap, flat,
                          step.dot(carried.normalized()), is_step});
  }
  return candidates;
}

bool continues(Bout all, std::size_t i) {
  const Candidate &before = all[i - 1], &next = all[i];
  const double after = i + 1 < all.size() ? all[i + 1].gap : NAN;
  // A limp is less uneven than this.
  const bool pauses = next.gap > 2 * std::fmax(before.gap, after) ||
                      next.gap > 3 * std::fmin(before.gap, after) ||
                      3 * next.gap < std::max(before.last - before.first, next.last - next.first);
  return before.is_step && next.is_step && before.running == next.running &&
         next.gap > kQuickestStep && next.gap < kSlowestStep && !pauses;
}

Mean mean_of(Bout bout, auto figure) {
  Mean mean;
  for (const Candidate& swing : bout) mean.add(std::invoke(figure, swing));
  return mean;
}

/// Whether the feet do little but go forwards in the seconds around, unlike a dancer's.
bool is_alone(Bout all, Bout bout) {
  double forwards = 0, total = 0;
  auto near = std::ranges::lower_bound(all, bout.front().pass - 3 * kRate, {}, &Candidate::pass);
  for (; near != all.end() && near->pass < bout.back().pass + 3 * kRate; ++near) {
    total += near->size, forwards += near->size * (near->is_step || near->advance > 0.7);
  }
  return forwards > 0.85 * total;
}

/// The smaller the steps and the less they travel, the more of them it takes to be sure.
bool is_gait(Bout all, Bout bout, bool overground) {
  const int steps = std::ssize(bout);
  if (steps < kFewestSteps) return false;
  Mean stride;
  for (int i = 2; i < steps; ++i) stride.add(bout[i].middle - bout[i - 2].middle);

  const bool is_steady = !(stride.spread() > 0.2 * stride.value());
  const Mean size = mean_of(bout.subspan(1, steps - 2), &Candidate::size);
  const auto share = [&](auto holds) { return mean_of(bout, holds).value(); };
  const bool is_large = share([](auto& swing) { return swing.size > kFullSwing; }) > 0.5;
  const bool is_enough = is_large || (steps > 4 && steps * size.value() > 1.5);
  // Slow steps on bent knees are an exercise.
  const bool crouches = share([](auto& swing) { return swing.hips < kStraightLeg; }) > 0.5;
  if (crouches && stride.value() > kSlowStride) return false;
  if (steps < kCertainSteps && !(is_steady && is_enough && is_alone(all, bout))) return false;
  if (overground) return true;
  // On a belt, steps are alike, and the foot that goes forwards is the higher one. A walker's stays
  // near the floor, unlike a pedal. Small steps are unhurried, unlike jogging on the spot.
  const double lift = mean_of(bout, &Candidate::lift).value();
  const bool shuffles =
      steps >= kCertainSteps && size.value() > kSwingOnBelt / 2 && stride.value() > kQuickStride;
  return steps > kFewestSteps && is_steady && size.spread() < 0.3 * size.value() &&
         (size.value() > kSwingOnBelt || shuffles) &&
         (bout[0].running || lift < 0.25 * size.value()) &&
         share([](auto& swing) { return swing.lift > 0; }) > 0.7;
}

/// Against the same foot when it lies flat, since each rig and marker set slopes its own way.
double foot_angle(const Signals& signals, const Candidate& swing) {
  const auto pitch = [&](double row) {
    const Vector3d foot =
        signals.joint(kLeftToe + swing.side, row) - signals.joint(swing.ankle(), row);
    return kDegrees * std::atan2(foot.y(), level(foot).norm());
  };
  if (std::isnan(swing.flat)) return NAN;
  const auto ankle = [&](Row row) { return signals.joint(swing.ankle(), row).y(); };
  const Row flat = std::lround(swing.flat);
  // A runner's heel is rising again by the time that the other foot passes.
  const Row lowest = swing.running ? least_row(ankle, flat - 1, flat) : flat;
  return pitch(swing.heel_strike) - pitch(lowest);
}

Walk walk_of(const Signals& signals, Bout bout, bool has_lengths) {
  Walk walk{.start = NAN,
            .end = NAN,
            .running = bout[0].running,
            .steps = {},
            .stride_time = NAN,
            .inferred = false};
  const auto event = [&](Row i, double FootSwing::* which) {
    return i >= 0 && i < std::ssize(bout) ? signals.time(bout[i].*which) : NAN;
  };
  Mean stride;
  for (Row i = 0; i < std::ssize(bout); ++i) {
    const Candidate& swing = bout[i];
    const double off = event(i, &FootSwing::toe_off), strike = event(i, &FootSwing::heel_strike);
    const double release = event(i, &FootSwing::release);
    stride.add(event(i, &FootSwing::catches) - event(i - 2, &FootSwing::catches));
    stride.add(release - event(i - 2, &FootSwing::release));
    walk.start = std::fmin(walk.start, std::fmin(std::fmin(off, release), strike));
    walk.end = std::fmax(walk.end, std::fmax(release, strike));
    if (std::isnan(strike)) continue;
    const auto at = [&](int joint) { return signals.joint(joint, swing.heel_strike); };
    const Vector3d reach = at(swing.ankle()) - (at(kLeftHip) + at(kRightHip)) / 2;
    const double flight = strike - event(i + 1, &FootSwing::toe_off);
    walk.steps.push_back({.side = swing.side,
                          .toe_off = off,
                          .heel_strike = strike,
                          .duration = strike - event(i - 1, &FootSwing::heel_strike),
                          .length = has_lengths ? swing.length : NAN,
                          .contact_time = event(i + 2, &FootSwing::toe_off) - strike,
                          .flight_time = walk.running ? std::max(flight, 0.0) : NAN,
                          .overstride = reach.dot(signals.ahead[swing.last]),
                          .foot_angle = foot_angle(signals, swing),
                          .inferred = signals.inferred(swing.first, swing.last, kAnkles)});
  }
  walk.stride_time = stride.value();
  walk.inferred = signals.inferred(bout.front().first, bout.back().last, kAnkles);
  return walk;
}

}  // namespace

Sides Walk::sides(double Step::* figure) const {
  std::array<Mean, 2> means;
  for (const Step& step : steps) means[step.side != 0].add(step.*figure);
  return {means[0].value(), means[1].value()};
}

double Walk::mean(double Step::* figure) const {
  Mean both;
  for (const double side : sides(figure)) both.add(side);
  return both.value();
}

std::vector<Walk> find_walks(const Signals& signals, bool fixed_camera) {
  const std::vector<Candidate> all = candidates_of(signals);
  std::vector<Walk> walks;
  for (std::size_t first = 0, end = 1; first < all.size(); first = end++) {
    while (end < all.size() && continues(all, end)) ++end;
    const Bout bout = Bout(all).subspan(first, end - first);
    const bool overground = mean_of(bout, &Candidate::advance).value() > kOverground;
    if (!is_gait(all, bout, overground)) continue;
    runtime::checkpoint();
    Walk walk = walk_of(signals, bout, overground && fixed_camera);
    if (walk.steps.size() >= 2 && walk.stride_time > 0) walks.push_back(std::move(walk));
  }
  return walks;
}

AngleCycle angle_cycle(const Signals& signals, Curve angle, Times heel_strikes) {
  require(std::ssize(angle) == signals.size(), "the angle must have a value for each row");
  if (!heel_strikes.empty()) check_times(heel_strikes);
  constexpr int kPoints = std::tuple_size_v<CyclePoints>;
  std::array<Mean, kPoints> points;
  for (std::size_t i = 1; i < heel_strikes.size(); ++i) {
    const double first = signals.row(heel_strikes[i - 1]), last = signals.row(heel_strikes[i]);
    if (last >= signals.size() - 1) break;
    if (has_gap(angle, static_cast<Row>(first), static_cast<Row>(last) + 1)) continue;
    const double step = (last - first) / (kPoints - 1);
    for (int point = 0; point < kPoints; ++point) {
      const double row = std::min(first + point * step, last);
      const Row whole = static_cast<Row>(row);
      points[point].add(angle[whole] + (row - whole) * (angle[whole + 1] - angle[whole]));
    }
  }
  AngleCycle cycle{{}, {}, points[0].count()};
  std::ranges::transform(points, cycle.mean.begin(), &Mean::value);
  std::ranges::transform(points, cycle.spread.begin(), &Mean::spread);
  return cycle;
}

}  // namespace limbwise::mobility
