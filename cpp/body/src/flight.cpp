#include "limbwise/body/flight.hpp"

#include <Eigen/Dense>
#include <optional>

#include "limbwise/body/centre_of_mass.hpp"
#include "limbwise/body/model.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::body {
namespace {

// Of g. An assumed height is far off for a child, and smoothing flattens a short hop.
constexpr double kWeakestPull = 0.55, kStrongestPull = 2;
// Seconds to each side of the top: that the arc must hold for, and that no flight lasts.
constexpr double kShortest = 0.11, kLongest = 0.75;
constexpr double kLongestGapInAir = 0.15;
constexpr double kOffArc = 0.012, kOffArcShare = 0.12;  // Metres, and a share of the fall so far.
// The least shares of the centre's rise that the feet and the hands make.
constexpr double kFeetFollow = 0.3, kHandsFollow = 0.5;
// Seconds that a push or a landing takes, and over which a speed is taken.
constexpr double kPush = 0.28, kSpeedSpan = 0.06;
// The least share of the speed at take-off that shows in the legs, once smoothed.
constexpr double kLegShare = 0.25;
constexpr double kLowestHop = 0.02;  // Metres.

/// Of a left joint and its twin, or of the one that there is.
double middle_height(const Pose& pose, int left) {
  const double a = pose(1, left), b = pose(1, left + 1);
  return (std::fmin(a, b) + std::fmax(a, b)) / 2;
}

/// Of the lower foot.
double sole_height(const Pose& pose) {
  const auto lower = [&](int left) { return std::fmin(pose(1, left), pose(1, left + 1)); };
  return std::fmin(lower(kLeftAnkle) - kAnkleHeight, lower(kLeftToe) - kToeHeight);
}

/// The frames that have a centre of mass and a foot.
struct Path {
  std::vector<double> times, centres, feet, hands;

  /// The frames within `reach` seconds of frame `t`, and at least its neighbours.
  Run around(const Run& run, std::size_t t, double reach) const {
    Run near{t - 1, t + 2};
    while (near.first > run.first && times[t] - times[near.first - 1] <= reach) --near.first;
    while (near.end < run.end && times[near.end] - times[t] <= reach) ++near.end;
    return near;
  }
};

/// Height = terms . (1, s, s²), at s seconds from `origin`.
struct Arc {
  double origin;
  Eigen::Vector3d terms;

  Arc(const Path& path, const Run& frames, double top) : origin(top) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d sums = Eigen::Vector3d::Zero();
    for (std::size_t t = frames.first; t < frames.end; ++t) {
      const Eigen::Vector3d row = powers(path.times[t]);
      normal += row * row.transpose(), sums += row * path.centres[t];
    }
    terms = normal.inverse() * sums;
  }
  Eigen::Vector3d powers(double time) const {
    return {1, time - origin, (time - origin) * (time - origin)};
  }
  bool is_free_fall() const {
    const double pull = -2 * terms[2] / kGravity;
    return pull > kWeakestPull && pull < kStrongestPull;
  }
  bool holds(const Path& path, std::size_t t) const {
    const double height = terms.dot(powers(path.times[t]));
    return std::abs(path.centres[t] - height) < kOffArc + kOffArcShare * (terms[0] - height);
  }
};

/// Hands that stay while the body rises are on a bar, a bench or the floor.
bool is_held(const Path& path, const Run& air) {
  const auto range = [&](const std::vector<double>& heights) {
    const auto own = air.of(heights);
    const Eigen::Map<const Eigen::ArrayXd> values(own.data(), own.size());
    return values.maxCoeff<Eigen::PropagateNaN>() - values.minCoeff<Eigen::PropagateNaN>();
  };
  return range(path.hands) < kHandsFollow * range(path.centres);
}

/// The fastest that the legs raise the centre over the feet, from the top of a flight to a little
/// past its `edge`, and towards the top. No movement of the camera can feign that.
double leg_speed(const Path& path, const Run& run, std::size_t top, std::size_t edge) {
  const Run near = path.around(run, edge, kPush);
  const Run frames = edge < top ? Run{near.first, top + 1} : Run{top, near.end};
  double fastest = 0;
  for (std::size_t a = frames.first, b = a; a < frames.end; ++a) {
    while (b < frames.end && path.times[b] - path.times[a] < kSpeedSpan) ++b;
    if (b == frames.end) break;
    const double growth = path.centres[b] - path.feet[b] - (path.centres[a] - path.feet[a]);
    fastest = std::max(fastest, (edge < top ? growth : -growth) / (path.times[b] - path.times[a]));
  }
  return fastest;
}

std::optional<Flight> flight_over(const Path& path, const Run& run, std::size_t top) {
  const double time = path.times[top];
  Run air = path.around(run, top, kShortest);
  Arc arc(path, air, time);
  if (!arc.is_free_fall()) return std::nullopt;
  // The arc grows to both sides for as long as it holds.
  for (bool grows = true; grows;) {
    const bool earlier = air.first > run.first && arc.holds(path, air.first - 1);
    const bool later = air.end < run.end && arc.holds(path, air.end);
    const Run wider{air.first - earlier, air.end + later};
    const Arc refitted(path, wider, time);
    grows = (earlier || later) && refitted.is_free_fall();
    if (grows) air = wider, arc = refitted;
    if (path.times[air.end - 1] - path.times[air.first] > 2 * kLongest) return std::nullopt;
  }
  // An arc that runs out of the recording shows no push, or no landing.
  if (air.first == run.first || air.end == run.end) return std::nullopt;
  if (is_held(path, air)) return std::nullopt;
  const std::size_t last = air.end - 1;
  const auto rise = [&](const std::vector<double>& heights) {
    return heights[top] - (heights[air.first] + heights[last]) / 2;
  };
  if (rise(path.feet) < std::max(kFeetFollow * rise(path.centres), kLowestHop)) return std::nullopt;
  const double launch = std::sqrt(2 * kGravity * std::max(rise(path.centres), 0.0));
  if (std::min(leg_speed(path, run, top, air.first), leg_speed(path, run, top, last)) <
      kLegShare * launch) {
    return std::nullopt;
  }
  return Flight{path.times[air.first], path.times[last]};
}

}  // namespace

std::vector<Flight> find_flights(Times times, std::span<const Pose> poses) {
  check_times(times);
  require(poses.size() == times.size(), "there must be one pose for each time");
  Path path;
  runtime::PeriodicCheckpoint checkpoints(4096);
  for (std::size_t t = 0; t < times.size(); ++t) {
    checkpoints.step();
    const double centre = centre_of_mass(poses[t], 1).y();
    const double foot = sole_height(poses[t]);
    if (!std::isfinite(centre + foot)) continue;
    path.times.push_back(times[t]), path.centres.push_back(centre), path.feet.push_back(foot);
    path.hands.push_back(middle_height(poses[t], kLeftWrist));
  }
  std::vector<Flight> flights;
  for (const Run& run : find_runs(path.times, kLongestGapInAir, [](auto) { return true; })) {
    for (std::size_t t = run.first + 1; t + 1 < run.end; ++t) {
      checkpoints.step();
      if (path.centres[t] <= path.centres[t - 1] || path.centres[t] < path.centres[t + 1]) continue;
      if (!flights.empty() && path.times[t] <= flights.back().end) continue;
      if (const auto flight = flight_over(path, run, t)) flights.push_back(*flight);
    }
  }
  return flights;
}

}  // namespace limbwise::body
