// Several cameras' estimates of one person, and how their axes and clocks relate.
#pragma once

#include <optional>

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// One steady camera's estimates of one person, in its own axes and on its own clock.
struct Track {
  body::Times times;
  std::span<const Estimate> estimates;
  std::vector<body::Run> runs;  ///< The frames that count.
  Eigen::Vector3d up;
  double focal_spread;       ///< As a share of the focal length; 0 if that must stay.
  bool is_mirrored = false;  ///< It is read as a mirror would show it.

  Track mirrored() const;
  double start() const { return times[runs.front().first]; }
  double end() const { return times[runs.back().end - 1]; }
  double seconds() const;  ///< Of all its runs.
  /// The run that holds `time`, or null.
  const body::Run* run_at(double time) const;
  /// Between its frames. Nothing outside the runs.
  std::optional<Estimate> at(double time) const;
  /// Leaves out the frames before `from` and after `to`.
  void keep(double from, double to);
};

/// Where and when a track stands among the others:
///   x = rotation * size * refocused(its x, zoom) + position,  time = offset + (1 + drift) * its
///   own
struct Station {
  const Track* track;
  Eigen::Matrix3d rotation = Eigen::Matrix3d::Identity();
  Eigen::Vector3d position = Eigen::Vector3d::Zero();
  double size = 1;  ///< The network misjudges a person's size a little, differently from each side.
  double zoom = 1;  ///< The focal length over the one that the track was estimated with.
  double offset = 0, drift = 0;
  /// How well the last adjustment fixed its zoom, as a share, and its turn, in radians.
  double zoom_spread = 0, turn_spread = 0;

  double own_time(double time) const { return (time - offset) / (1 + drift); }
  double rig_time(double own) const { return offset + (1 + drift) * own; }
  body::Placement placement() const {
    return {rotation.transpose(), -rotation.transpose() * position};
  }
  /// One of the track's estimates, in the rig's axes.
  Estimate placed(Estimate estimate) const;
  /// The same at a time of the rig's. Its spreads are still along and across this camera's rays.
  std::optional<Estimate> at(double time) const;
};

inline constexpr double kMomentStep = 0.1;  ///< Seconds between the moments that are compared.

/// Up to `most` even times of the rig's, at least `kMomentStep` apart, at which both see the
/// person.
std::vector<double> shared_times(const Station& a, const Station& b, std::size_t most = SIZE_MAX);

double shared_seconds(const Station& a, const Station& b);

/// Misses follow Student's distribution, so that a wrong detection counts little.
inline constexpr double kFreedom = 5;
inline double student_weight(double squared) { return (kFreedom + 3) / (kFreedom + squared); }

/// From a mean distance in the plane to the mean error along one axis.
inline constexpr float kAxisShare = 0.64f;

/// Neighbouring joints err alike across the ray, and views err alike in depth, since one network
/// guesses it for all. So in weighing views, depth counts for less than its spread says.
inline constexpr double kDepthDistrust = 1.7;

/// An error that is `along` a unit ray and `across` it each way.
struct RayError {
  Eigen::Vector3d ray;
  double along, across;

  Eigen::Matrix3d root() const { return with(along, across); }
  Eigen::Matrix3d covariance() const { return with(along * along, across * across); }
  RayError distrusted() const { return {ray, kDepthDistrust * along, across}; }
  Eigen::Matrix3d information() const { return with(1 / (along * along), 1 / (across * across)); }
  Eigen::Matrix3d with(double on_ray, double off_ray) const {
    return (on_ray - off_ray) * ray * ray.transpose() + off_ray * Eigen::Matrix3d::Identity();
  }
};

/// From the root of a joint's summed squared errors on the three axes to its mean distance.
inline constexpr float kDistanceShare = 1.1f;

/// Of a joint relative to the body, and of the body as a whole, for a camera at `position`.
RayError joint_error(const Estimate& estimate, int joint, const Eigen::Vector3d& position);
RayError place_error(const Estimate& estimate, const Eigen::Vector3d& position);

}  // namespace limbwise::lift
