#include "formats/src/foot_locking.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using body::kDegrees;
using body::Run;
using body::smoothstep;
using body::Times;
using Eigen::AngleAxisd;
using Eigen::Quaterniond;
using Eigen::Vector3d;
using Vectors = std::vector<Vector3d>;

// Seconds over which a correction eases out: a foot's, its pull on the pelvis, the body's height.
constexpr double kFootEasing = 0.25, kPullEasing = 0.12, kHeightEasing = 1;
constexpr double kPelvisSmoothing = 0.1;  // seconds to either side
// Sines of the roll and the pitch beyond which a sole is not laid flat. Joint centres do not show
// a foot's roll, which follows the shank's even in a wide stance.
constexpr double kOnItsSide = 0.9, kOnItsEnd = 0.7;
constexpr double kOnItsInstep = 125 / kDegrees;  // of pitch
// Near its full length a leg's knee snaps straight, so no correction takes it past this share.
constexpr double kLongestPull = 0.992;

/// Fills in the values of the frames that are not `held`, fading from those that are to zero.
template <class Value>
void ease_out(Times times, double seconds, auto held, std::vector<Value>& values) {
  const auto is_free = [&](std::size_t i) { return !held(i); };
  for_each_run({0, times.size()}, is_free, [&](Run gap) {
    const bool has_before = gap.first > 0, has_after = gap.end < times.size();
    const double length = has_before && has_after
                              ? std::min(seconds, times[gap.end] - times[gap.first - 1])
                              : seconds;
    for (std::size_t i = gap.first; i < gap.end; ++i) {
      const auto from = [&](std::size_t end) -> Value {
        return values[end] * (1 - smoothstep(std::abs(times[i] - times[end]), 0, length));
      };
      if (has_before) values[i] += from(gap.first - 1);
      if (has_after) values[i] += from(gap.end);
    }
  });
}

/// A moving mean.
void smooth(Times times, Vectors& values) {
  const Vectors given = values;
  Vector3d sum = Vector3d::Zero();
  for (std::size_t i = 0, first = 0, end = 0; i < times.size(); ++i) {
    constexpr double kReach = kPelvisSmoothing + 1e-4;
    while (end < times.size() && times[end] - times[i] <= kReach) sum += given[end++];
    while (times[i] - times[first] > kReach) sum -= given[first++];
    values[i] = sum / static_cast<double>(end - first);
  }
}

/// Gives the frames that are `held` the turn `wanted(frame)`.
void turn_feet(Times times, LegTrack& leg, auto held, auto wanted) {
  Vectors changes(times.size(), Vector3d::Zero());
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (!held(i)) continue;
    const AngleAxisd change(wanted(i) * leg.feet[i].turn.conjugate());
    changes[i] = change.angle() * change.axis();
  }
  ease_out(times, kFootEasing, held, changes);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double angle = changes[i].norm();
    if (angle > 1e-9) leg.feet[i].turn = AngleAxisd(angle, changes[i] / angle) * leg.feet[i].turn;
  }
}

/// `turn`, with `share` of the slope of one of its axes taken away.
Quaterniond levelled(const Quaterniond& turn, const Vector3d& own_axis, double share = 1) {
  const Vector3d axis = turn * own_axis;
  const Vector3d level(axis.x(), (1 - share) * axis.y(), axis.z());
  return turn_between(axis, level.normalized()) * turn;
}

/// Whatever the toe's flag says, a foot does not slope down from a planted heel.
void put_heel_down(Times times, LegTrack& leg) {
  const auto is_on_heel = [&](std::size_t i) { return leg.supports[i].heel; };
  turn_feet(times, leg, is_on_heel, [&](std::size_t i) {
    const Quaterniond& turn = leg.feet[i].turn;
    return (turn * Vector3d::UnitZ()).y() < 0 ? levelled(turn, Vector3d::UnitZ()) : turn;
  });
}

void lay_flat(Times times, LegTrack& leg) {
  const auto is_flat = [&](std::size_t i) { return leg.supports[i].both(); };
  std::vector<Quaterniond> turns(times.size());
  for_each_run({0, times.size()}, is_flat, [&](Run run) {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const FootPose& foot : run.of(leg.feet)) {
      sum += (sum.dot(foot.turn.coeffs()) < 0 ? -1 : 1) * foot.turn.coeffs();
    }
    Quaterniond mean(sum.normalized());
    const Vector3d up = mean.conjugate() * Vector3d::UnitY();
    if (up.y() > 0 && std::abs(up.x()) < kOnItsSide && std::abs(up.z()) < kOnItsEnd) {
      const Vector3d forward = mean * Vector3d::UnitZ();
      mean = AngleAxisd(std::atan2(forward.x(), forward.z()), Vector3d::UnitY());
    } else if (std::abs(up.z()) < kOnItsEnd) {
      mean = levelled(mean, Vector3d::UnitZ());
    }
    std::ranges::fill(run.of(turns), mean);
  });
  turn_feet(times, leg, is_flat, [&](std::size_t i) { return turns[i]; });
}

/// The share of its roll that a foot keeps: all while it is planted on its side, easing to none.
std::vector<double> kept_rolls(Times times, const LegTrack& leg) {
  std::vector<double> kept(times.size());
  const auto eased = [&](std::size_t from, std::size_t to) {
    return std::max(kept[to], kept[from] - std::abs(times[to] - times[from]) / kFootEasing);
  };
  for (std::size_t i = 0; i < times.size(); ++i) {
    const double roll = std::abs((leg.feet[i].turn * Vector3d::UnitX()).y());
    if (leg.supports[i].any()) kept[i] = smoothstep(roll, kOnItsSide - 0.2, kOnItsSide + 0.05);
    if (i > 0) kept[i] = eased(i - 1, i);
  }
  for (std::size_t i = times.size(); i-- > 1;) kept[i - 1] = eased(i, i - 1);
  return kept;
}

/// A planted foot stands on its whole width, and an end that is not planted is no lower.
void stand_on_ends(Times times, LegTrack& leg) {
  const std::vector<double> kept = kept_rolls(times, leg);
  const auto is_planted = [&](std::size_t i) { return leg.supports[i].any(); };
  turn_feet(times, leg, is_planted, [&](std::size_t i) {
    const Quaterniond turn = levelled(leg.feet[i].turn, Vector3d::UnitX(), 1 - kept[i]);
    if (leg.supports[i].both()) return turn;
    const double rise = (turn * Vector3d::UnitZ()).y();
    return (rise < 0) == leg.supports[i].heel ? levelled(turn, Vector3d::UnitZ()) : turn;
  });
}

/// How much lower one edge of the sole is than its middle.
double dip_of_edge(const LegShape& shape, const Quaterniond& turn) {
  return shape.half_width * std::abs((turn * Vector3d::UnitX()).y());
}

/// The ankle's height when the ball of the foot touches the floor.
double height_on_toe(const LegShape& shape, const Quaterniond& turn) {
  return shape.ankle_height + shape.toe.y() - (turn * shape.toe).y() + dip_of_edge(shape, turn);
}

/// The ankle's height when the foot touches the floor, be it with its instep.
double lowest_ankle(const LegShape& shape, const Quaterniond& turn) {
  const double on_heel = dip_of_edge(shape, turn) - (turn * shape.heel).y();
  return std::max({on_heel, height_on_toe(shape, turn), shape.ankle_height / 3});
}

/// How far each planted ankle must move. A stance stays where it is on average.
Vectors moves_to_stand(const LegTrack& leg) {
  Vectors moves(leg.feet.size(), Vector3d::Zero());
  const auto is_planted = [&](std::size_t i) { return leg.supports[i].any(); };
  for_each_run({0, moves.size()}, is_planted, [&](Run stance) {
    Vector3d ankle = Vector3d::Zero(), sum = Vector3d::Zero();
    for (std::size_t i = stance.first; i < stance.end; ++i) {
      const FootPose& foot = leg.feet[i];
      if (i > stance.first) {
        const bool is_on_toe = leg.supports[i - 1].toe && leg.supports[i].toe;
        const Vector3d& pivot = is_on_toe ? leg.shape.toe : leg.shape.heel;
        ankle += leg.feet[i - 1].turn * pivot - foot.turn * pivot;
      }
      ankle.y() = leg.supports[i].ground + lowest_ankle(leg.shape, foot.turn);
      sum += moves[i] = ankle - foot.ankle;
    }
    sum.y() = 0;
    for (Vector3d& move : stance.of(moves)) move -= sum / static_cast<double>(stance.size());
  });
  return moves;
}

/// The body rises or sinks with its planted feet, so that its knees keep their bend.
Vectors body_lifts(Times times, const std::array<LegTrack, 2>& legs,
                   const std::array<Vectors, 2>& moves) {
  Vectors lifts(times.size(), Vector3d::Zero());
  const auto planted = [&](std::size_t i) {
    return legs[0].supports[i].any() + legs[1].supports[i].any();
  };
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (planted(i)) lifts[i].y() = (moves[0][i].y() + moves[1][i].y()) / planted(i);
  }
  ease_out(times, kHeightEasing, planted, lifts);
  smooth(times, lifts);
  return lifts;
}

/// Where an ankle is further from its hip than `reaches`, the pelvis moves towards it if it is
/// planted, and else it moves towards the pelvis.
void give_way(Times times, std::array<LegTrack, 2>& legs,
              const std::array<std::vector<double>, 2>& reaches) {
  std::array<std::vector<double>, 2> pulls;
  for (int side = 0; side < 2; ++side) {
    for (const Support& support : legs[side].supports) pulls[side].push_back(support.any());
    const auto is_planted = [&](std::size_t i) { return legs[side].supports[i].any(); };
    ease_out(times, kPullEasing, is_planted, pulls[side]);
  }
  Vectors moves(times.size(), Vector3d::Zero());
  constexpr int kRounds = 4, kTurnsOfEachLeg = 4;
  for (int round = 0; round < kRounds; ++round) {
    runtime::checkpoint();
    if (round > 0) smooth(times, moves);
    for (std::size_t i = 0; i < times.size(); ++i) {
      for (int turn = 0; turn < 2 * kTurnsOfEachLeg; ++turn) {
        const int side = turn % 2;
        const Vector3d way = legs[side].feet[i].ankle - legs[side].hips[i] - moves[i];
        // A foot that is about to land, or has just left, may lag by this much.
        const double longest = reaches[side][i] * (1 + 0.1 * (1 - pulls[side][i]));
        if (pulls[side][i] == 0 || way.squaredNorm() <= longest * longest) continue;
        moves[i] += pulls[side][i] * (1 - longest / way.norm()) * way;
      }
    }
  }
  for (int side = 0; side < 2; ++side) {
    LegTrack& leg = legs[side];
    for (std::size_t i = 0; i < times.size(); ++i) {
      auto& [ankle, turn] = leg.feet[i];
      leg.hips[i] += moves[i];
      const Vector3d way = ankle - leg.hips[i];
      if (leg.supports[i].any() || way.norm() <= reaches[side][i]) continue;
      ankle = leg.hips[i] + reaches[side][i] * way.normalized();
      ankle.y() = std::max(ankle.y(), lowest_ankle(leg.shape, turn));
    }
  }
}

/// Toes bend as far as keeps their tips out of the ground: under the foot, or out behind it if it
/// lies on its instep.
void bend_toes(Times times, LegTrack& leg) {
  std::vector<double> grounds;
  for (const Support& support : leg.supports) grounds.push_back(support.ground);
  ease_out(times, kFootEasing, [&](std::size_t i) { return leg.supports[i].any(); }, grounds);
  // Both in the foot's own plane: how far it points down, and how far its toes may.
  std::vector<double> pitches(times.size()), steepest(times.size());
  std::vector<bool> digs_in(times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto& [ankle, turn] = leg.feet[i];
    const Vector3d up = turn.conjugate() * Vector3d::UnitY();
    const double room = std::max(0.0, ankle.y() - grounds[i] - height_on_toe(leg.shape, turn));
    digs_in[i] = -up.z() * leg.shape.toe_length > room + 1e-6 && std::abs(up.x()) < kOnItsSide;
    if (!digs_in[i]) continue;
    pitches[i] = std::atan2(-up.z(), up.y());
    steepest[i] = std::asin(room / (leg.shape.toe_length * up.tail<2>().norm()));
  }
  leg.toe_bends.assign(times.size(), 0);
  const auto is_bent = [&](std::size_t i) -> bool { return digs_in[i]; };
  for_each_run({0, times.size()}, is_bent, [&](Run run) {
    const auto own = run.of(pitches);
    const bool is_on_instep = median(std::vector(own.begin(), own.end())) > kOnItsInstep;
    for (std::size_t i = run.first; i < run.end; ++i) {
      leg.toe_bends[i] = pitches[i] - (is_on_instep ? 180 / kDegrees - steepest[i] : steepest[i]);
    }
  });
  ease_out(times, kPullEasing, is_bent, leg.toe_bends);
}

}  // namespace

void lock_feet(Times times, std::array<LegTrack, 2>& legs) {
  std::array<Vectors, 2> moves;
  for (int side = 0; side < 2; ++side) {
    runtime::checkpoint();
    put_heel_down(times, legs[side]);
    lay_flat(times, legs[side]);
    stand_on_ends(times, legs[side]);
    moves[side] = moves_to_stand(legs[side]);
  }
  const Vectors lifts = body_lifts(times, legs, moves);
  std::array<std::vector<double>, 2> reaches;
  for (int side = 0; side < 2; ++side) {
    LegTrack& leg = legs[side];
    const auto is_planted = [&](std::size_t i) { return leg.supports[i].any(); };
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (is_planted(i)) moves[side][i] -= lifts[i];
    }
    ease_out(times, kFootEasing, is_planted, moves[side]);
    const double length = leg.shape.length();
    for (std::size_t i = 0; i < times.size(); ++i) {
      auto& [ankle, turn] = leg.feet[i];
      const double extent = (ankle - leg.hips[i]).norm();
      reaches[side].push_back(std::clamp(extent, kLongestPull * length, length));
      leg.hips[i] += lifts[i];
      ankle += lifts[i] + moves[side][i];
      ankle.y() = std::max(ankle.y(), lowest_ankle(leg.shape, turn));
    }
  }
  give_way(times, legs, reaches);
  for (LegTrack& leg : legs) bend_toes(times, leg);
}

std::array<Quaterniond, 2> reach(const LegShape& shape, const Vector3d& hip_to_ankle,
                                 const Vector3d& left) {
  const double length = hip_to_ankle.norm(), thigh = shape.thigh, shank = shape.shank;
  const Vector3d up = length > 1e-9 ? Vector3d(-hip_to_ankle / length) : left.unitOrthogonal();
  Vector3d forward = left.cross(up);
  forward = forward.norm() > 1e-9 ? forward.normalized() : up.unitOrthogonal();
  Eigen::Matrix3d axes;
  axes << up.cross(forward), up, forward;
  // The law of cosines gives each bone's angle from the line between hip and ankle.
  const auto turned = [&](double bone, double other, double sign) {
    const double cosine = (bone * bone + length * length - other * other) / (2 * bone * length);
    const double within = length > 1e-9 ? std::clamp(cosine, -1.0, 1.0) : 0;
    return Quaterniond(std::sqrt((1 + within) / 2), sign * std::sqrt((1 - within) / 2), 0, 0);
  };
  const Quaterniond straight(axes);
  return {straight * turned(thigh, shank, -1), straight * turned(shank, thigh, 1)};
}

}  // namespace limbwise::formats
