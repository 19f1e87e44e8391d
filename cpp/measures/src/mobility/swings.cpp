#include "measures/src/mobility/swings.hpp"

#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;

// In legs. A swing of the first size always counts, and one of the second among others as small.
constexpr double kClearSwing = 0.25, kSmallestSwing = 0.12, kShareOfNeighbours = 0.4;
constexpr double kSlack = 1.5;      // A foot that comes to a halt may creep on for a long while.
constexpr Row kBeyond = kRate / 4;  // How far outside a swing its events may lie.
constexpr Row kSlowestRun = kRate / 2;                      // For a step.
constexpr double kLeastBounce = 0.01;                       // Legs.
constexpr double kWithFloor = 0.5, kWithFloorInRun = 0.65;  // Shares of its speed.
constexpr double kTipDown = 0.04;   // Legs by which the ball rises before the toes leave.
constexpr double kHeelDown = 0.06;  // Legs by which the ankle sinks after the heel lands.

/// A walker vaults over the standing leg, and is highest there. A runner is lowest.
void mark_runs(const Signals& signals, std::vector<FootSwing>& swings) {
  std::vector<int> votes;
  for (const FootSwing& swing : swings) {
    const auto height = [&](Row row) { return signals.pelvis[row].y() / signals.leg; };
    const double bounce = (height(swing.first) + height(swing.last)) / 2 - height(swing.pass);
    votes.push_back(bounce > kLeastBounce && swing.last - swing.first <= kSlowestRun);
  }
  // The nearest two swings break a tie, so that one odd step does not split a bout.
  for (Row first = 0, end = 1; first < std::ssize(swings); first = end++) {
    while (end < std::ssize(swings) && swings[end].follows) ++end;
    for (Row i = first; i < end && end - first >= 3; ++i) {
      const Row centre = std::clamp(i, first + 1, end - 2);
      swings[i].running = votes[centre - 1] + votes[centre] + votes[centre + 1] >= 2;
    }
  }
}

/// When a joint, going from its lowest in rows `from` to `to` towards `goal`, has risen by `rise`.
/// NaN if that lowest is not in view.
double lift_off(const Signals& signals, int joint, Row from, Row to, Row goal, double rise) {
  const auto height = [&](Row row) { return signals.joint(joint, row).y() / signals.leg; };
  const Row lowest = least_row(height, from, to);
  if (std::isnan(height(lowest - 1) + height(lowest + 1))) return NAN;
  return first_crossing(height, lowest, goal, height(lowest) + rise);
}

/// A runner's foot sweeps back with the floor before it lands and after it leaves, so it is down
/// only while it is low as well. The floor is found anew in each stance.
void narrow_to_floor(const Signals& signals, FootSwing& swing, int toe) {
  const Row stance = swing.last - swing.first;
  const Row from = swing.first - 3 * stance / 4, to = swing.last + 3 * stance / 4;
  const double leaves = lift_off(signals, toe, from, swing.first, swing.pass, kTipDown);
  swing.toe_off = swing.release < leaves ? swing.release : leaves;
  const double lands =
      std::fmin(lift_off(signals, swing.ankle(), swing.last, to, swing.pass, kHeelDown),
                lift_off(signals, toe, swing.last, to, swing.pass, kTipDown));
  if (lands > swing.heel_strike) swing.heel_strike = lands;
}

void time_events(const Signals& signals, Curve apart, FootSwing& swing) {
  // Forwards and relative to the pelvis. A slow foot's speed is taken over more rows.
  const Row reach = std::max<Row>((swing.last - swing.first) / 20, 1);
  const auto speed = [&](int joint, Row row) {
    const Row a = signals.clamped(row - reach), b = signals.clamped(row + reach);
    const Eigen::Vector3d way = signals.poses[b].col(joint) - signals.pelvis[b] -
                                (signals.poses[a].col(joint) - signals.pelvis[a]);
    return way.dot(signals.ahead[row]) / (b - a);
  };
  const auto event = [&](int joint, Row origin, Row end, double level) {
    const Row way = end > origin ? 1 : -1, goal = signals.clamped(end + way * kBeyond);
    const auto own = [&](Row row) { return speed(joint, row); };
    // A hesitation in mid-swing is no contact.
    const Row late = static_cast<Row>(part_way(apart, origin, end, 0.75)) + (way < 0);
    const double row = first_crossing(own, own(late) > level ? late : swing.pass, goal, level);
    // Someone who pauses with both feet down has no floor going back under them.
    const bool pauses = goal == end + way * kBeyond && !std::isnan(own(goal));
    return std::isnan(row) && pauses && !swing.running ? arrival(apart, origin, end) : row;
  };
  // A foot is down while it goes back nearly with the floor. But a walker's toe drags until it
  // stops going back at all.
  const double floor = std::min(speed(swing.other_ankle(), swing.pass), 0.0);
  const double down = floor * kWithFloor;
  const bool has_toe = !std::isnan(speed(kLeftToe + swing.side, swing.first));
  const int toe = has_toe ? kLeftToe + swing.side : swing.ankle();
  swing.heel_strike = swing.catches = event(swing.ankle(), swing.first, swing.last, down);
  swing.toe_off = swing.release = event(toe, swing.last, swing.first, swing.running ? down : 0);
  if (!swing.running) return;
  swing.heel_strike = std::fmax(
      swing.catches, event(swing.ankle(), swing.first, swing.last, floor * kWithFloorInRun));
  narrow_to_floor(signals, swing, toe);
  if (!has_toe) swing.toe_off = NAN;  // The heel leaves long before.
}

}  // namespace

std::vector<FootSwing> find_swings(const Signals& signals) {
  const auto left_ahead = [&](Row row) {
    const Pose& pose = signals.poses[row];
    return (pose.col(kLeftAnkle) - pose.col(kRightAnkle)).dot(signals.ahead[row]) / signals.leg;
  };
  const std::vector<double> apart = smoothed(curve_of(signals, left_ahead), 1);
  std::vector<double> least = local_range(apart, kRate, 3);
  for (double& size : least) {
    size = std::clamp(kShareOfNeighbours * size, kSmallestSwing, kClearSwing);
  }
  const std::vector<Row> turns = turning_points(apart, least);

  std::vector<FootSwing> swings;
  for (Row i = 1, ended = -1; i < std::ssize(turns); ++i) {
    const Row from = turns[i - 1], to = turns[i];
    if (has_gap(apart, from, to)) continue;
    const double middle = part_way(apart, to, from, 0.5);
    swings.push_back({.side = apart[to] < apart[from],
                      .first = static_cast<Row>(arrival(apart, to, from, kSlack)),
                      .last = static_cast<Row>(std::ceil(arrival(apart, from, to, kSlack))),
                      .middle = middle,
                      .pass = std::lround(middle),
                      .size = std::abs(apart[to] - apart[from]),
                      .follows = from == ended});
    ended = to;
  }
  mark_runs(signals, swings);
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (FootSwing& swing : swings) checkpoints.step(), time_events(signals, apart, swing);
  return swings;
}

}  // namespace limbwise::mobility
