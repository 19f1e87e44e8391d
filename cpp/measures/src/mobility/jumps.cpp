#include "limbwise/measures/mobility/jumps.hpp"

#include <Eigen/Geometry>
#include <optional>

#include "limbwise/body/centre_of_mass.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;
using Eigen::Vector3d;

constexpr double kShortestFlight = 0.24 * kRate,
                 kLongestFlight = 1.2 * kRate;  // The first is 7 cm.
constexpr double kSlowestFrames = 1.0 / 12;
// Lengths are in legs throughout, so that no assumed height enters.
constexpr double kLeastJump = 0.08, kLeastClearance = 0.045;
constexpr double kFoot = 0.24;    // From the ankle to the tips of the toes.
constexpr double kTiptoe = 0.09;  // How far the ankle rises before the toes leave.
constexpr double kCorner = 0.14;  // Above the floor. Lower down, smoothing bends the feet's path.
constexpr double kLowestBox = 0.17;
constexpr double kStandingHips = 0.92, kStillBeforeJump = 0.03, kLeastDip = 0.08;

/// The height of the lower foot. A toe joint is often the ball, which lifts before the tip does.
struct Soles {
  const Signals& signals;
  bool has_toes;

  double operator()(Row row) const {
    const auto sole = [&](int side) {
      const Vector3d ankle = signals.joint(kLeftAnkle + side, row) / signals.leg;
      if (!has_toes) return ankle.y();
      const Vector3d foot = signals.joint(kLeftToe + side, row) / signals.leg - ankle;
      return ankle.y() + foot.y() * std::max(kFoot / (foot.norm() + 1e-9), 1.0);
    };
    const double left = sole(0), right = sole(1);
    return std::isnan(left + right) ? NAN : std::min(left, right);
  }
};

/// Where the feet pass a level on their way to the floor, and how far they have yet to fall.
struct Passage {
  double row = NAN, drop = NAN;
};

/// The floor is found anew at `end`, since one camera places it only roughly.
Passage passage(const Soles& soles, Row top, Row end) {
  const Row way = end > top ? 1 : -1;
  Mean floor;
  for (Row i = 0; i < 3 && i <= std::abs(end - top); ++i) floor.add(soles(end - way * i));
  const double lowest = floor.value() + (soles.has_toes ? 0 : kTiptoe);
  const Row highest =
      least_row([&](Row row) { return -soles(row); }, std::min(top, end), std::max(top, end));
  const double clear = soles(highest) - lowest, drop = std::min(clear / 2, kCorner);
  if (!(clear > kLeastClearance)) return {};
  return {first_crossing(soles, highest, end, lowest + drop), drop};
}

/// Smoothing rounds the corner where the feet meet the floor, so they are timed well above it, and
/// left to fall on as the centre of mass was seen to fall until then.
std::array<double, 2> contacts(const Soles& soles, Curve centre, Row first, Row top, Row last) {
  const Passage up = passage(soles, top, first), down = passage(soles, top, last);
  if (!(up.row < top && down.row > top)) return {NAN, NAN};
  std::array<double, 2> flight = {up.row, down.row};
  // The second time, the arc rests on the whole flight.
  for (int pass = 0; pass < 2; ++pass) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Vector3d sums = Vector3d::Zero();
    const Row from = std::clamp<double>(std::round(flight[0]), first, top - 1);
    const Row to = std::clamp<double>(std::round(flight[1]), top + 1, last);
    for (Row row = from; row <= to; ++row) {
      const Vector3d powers(1, row - top, (row - top) * (row - top));
      normal += powers * powers.transpose(), sums += powers * centre[row];
    }
    const Vector3d arc = normal.inverse() * sums;
    if (!(arc[2] < -1e-9 && arc.allFinite())) return {NAN, NAN};
    const double apex = top - arc[1] / (2 * arc[2]);
    const auto fall = [&](const Passage& at) {
      return std::sqrt(std::pow(at.row - apex, 2) - at.drop / arc[2]);
    };
    flight = {apex - fall(up), apex + fall(down)};
  }
  return flight;
}

bool is_jump(const Signals& signals, double leaves, double lands) {
  const Row first = signals.clamped(std::ceil(leaves) - 1), last = signals.clamped(lands + 1);
  // The lower ankle's height, and how far the left one is ahead of, above and beside the right.
  const auto stance = [&](Row row) -> Eigen::Array4d {
    const Vector3d left = signals.poses[row].col(kLeftAnkle) / signals.leg;
    const Vector3d right = signals.poses[row].col(kRightAnkle) / signals.leg, apart = left - right;
    return {std::min(left.y(), right.y()), apart.dot(signals.ahead[row]), apart.y(),
            apart.dot(torso_frame(signals.poses[row]).col(0))};
  };
  // More is a step up or down, a running stride, a leap to the other foot, or a jumping jack.
  const Eigen::Array4d most(0.2, 0.5, 0.2, 0.25);
  Mean seen;
  for (Row row = first + 1; row < last; ++row) {
    seen.add(signals.seen[row][kLeftAnkle] || signals.seen[row][kRightAnkle]);
  }
  return ((stance(last) - stance(first)).abs() < most).all() && seen.value() > 0.5;
}

/// Whether the feet stood on something higher and then fell to where they are in row `lowest`.
bool add_drop(const Soles& soles, Row lowest, Jump& jump) {
  const double floor = soles(lowest);
  const double passes = first_crossing(soles, lowest, lowest - kRate / 2, floor + kLowestBox / 2);
  if (std::isnan(passes)) return false;
  // No jump stays in the air for this long.
  Mean box;
  for (Row row = std::lround(passes) - kRate; row < passes - kRate / 2; ++row) {
    if (soles(row) - floor < kLowestBox) return false;
    box.add(soles(row) - floor);
  }
  if (box.count() < 3 || box.spread() > kLowestBox / 2) return false;
  const Row row = std::lround(passes);
  const double speed = (soles(row - 1) - soles(row + 1)) / 2;
  if (!(speed > kLowestBox / 6)) return false;  // A step down is gentler.
  jump.start = soles.signals.time(std::min<double>(passes + kLowestBox / 2 / speed, lowest));
  jump.drop = box.value() * soles.signals.leg;
  return true;
}

/// If the hips sank straight from a still stand, to the crouch in row `lowest`.
void add_dip(const Signals& signals, Row lowest, double leaves, Jump& jump) {
  const Row from = signals.clamped(lowest - 2 * kRate);
  std::vector<double> hips;
  for (Row row = from; row <= lowest; ++row) hips.push_back(signals.hip_height(row));
  const std::vector<Row> turns = turns_of(hips, kLeastDip);
  if (turns.size() < 2 || leaves - lowest > 0.7 * kRate) return;
  const Row stand = turns[turns.size() - 2], crouch = turns.back();
  if (hips[stand] < kStandingHips || hips[stand] < hips[crouch] || has_gap(hips, stand, crouch))
    return;
  const double start = from + arrival(hips, crouch, stand);
  const Row begins = std::lround(start);
  for (Row row = signals.clamped(begins - kRate / 2); row < begins - kRate / 10; ++row) {
    const Vector3d sway = (signals.pelvis[row] - signals.pelvis[begins]) / signals.leg;
    if (!(std::abs(sway.y()) < 2 * kStillBeforeJump && sway.norm() < 6 * kStillBeforeJump)) return;
  }
  jump.start = signals.time(start), jump.dip = (hips[stand] - hips[crouch]) * signals.leg;
}

bool is_in_flight(const Signals& signals, Row top) {
  const auto shot = std::ranges::upper_bound(signals.shots, top);
  const Run near(std::max<Row>(shot[-1], top - 3 * kRate / 2),
                 std::min<Row>(shot[0], top + 3 * kRate / 2));
  const double time = signals.times[top];
  return std::ranges::any_of(
      find_flights(near.of(signals.times), near.of(signals.poses)),
      [&](const Flight& flight) { return flight.start <= time && time <= flight.end; });
}

std::optional<Jump> jump_over(const Signals& signals, Curve centre, Row first, Row top, Row last) {
  Soles soles{signals, true};
  for (Row row = first; row <= last; ++row) soles.has_toes &= !std::isnan(soles(row));
  const auto [leaves, lands] = contacts(soles, centre, first, top, last);
  if (!(lands - leaves >= kShortestFlight && lands - leaves <= kLongestFlight) ||
      !is_jump(signals, leaves, lands) || !is_in_flight(signals, top)) {
    return std::nullopt;
  }
  const Row before = signals.clamped(leaves), after = signals.clamped(lands + 1);

  Jump jump{signals.time(leaves), signals.time(lands),
            level(kFeet.in(signals.poses[after]) - kFeet.in(signals.poses[before])).norm()};
  jump.lowest = signals.times[first];
  jump.inferred = signals.inferred(before, after, kAnkles);
  if (!add_drop(soles, first, jump)) add_dip(signals, first, leaves, jump);
  return jump;
}

}  // namespace

std::vector<Jump> find_jumps(const Signals& signals, std::span<const bool> stepping) {
  require(stepping.empty() || std::ssize(stepping) == signals.size(),
          "there must be one flag for each row");
  if (signals.step > kSlowestFrames + 1e-6) return {};
  const std::vector<double> centre = curve_of(signals, [&](Row row) {
    if (std::isnan(signals.hip_height(row))) return double{NAN};
    return centre_of_mass(signals.poses[row], 1).y() / signals.leg;
  });
  const std::vector<Row> turns = turns_of(centre, kLeastJump);
  std::vector<Jump> jumps;
  runtime::PeriodicCheckpoint checkpoints(256);
  for (std::size_t i = 1; i + 1 < turns.size(); ++i) {
    checkpoints.step();
    const Row top = turns[i];
    const Row first = std::max(turns[i - 1], top - kRate),
              last = std::min(turns[i + 1], top + kRate);
    if (centre[top] < centre[turns[i - 1]] || has_gap(centre, turns[i - 1], turns[i + 1])) continue;
    if (!stepping.empty() && stepping[top]) continue;
    if (const auto jump = jump_over(signals, centre, first, top, last)) jumps.push_back(*jump);
  }
  return jumps;
}

}  // namespace limbwise::mobility
