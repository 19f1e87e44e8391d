// A recording of any skeleton, and the part of it that holds the movement.
#pragma once

#include <Eigen/Core>
#include <span>

#include "limbwise/body/timeline.hpp"

namespace limbwise::gesture {

inline constexpr int kMaxJoints = 1024;

struct Interval {
  double start, end;

  double length() const { return end - start; }
  /// Longer at each end by this share of its length.
  Interval widened(double share) const {
    return {start - share * length(), end + share * length()};
  }
};

/// A view of frames. Any units of length and time will do. In 3D, Y is up; in 2D, up or down.
struct Clip {
  body::Times times;
  std::span<const double> positions;  ///< (frame, joint, axis); NaN is missing
  int joints, axes;

  const double* at(std::size_t frame, int joint) const {
    return &positions[(frame * joints + joint) * axes];
  }
  Eigen::Map<const Eigen::ArrayXd> pose(std::size_t frame) const {
    return {at(frame, 0), joints * axes};
  }
  bool seen(std::size_t frame, int joint) const {
    const double* point = at(frame, joint);
    return !std::isnan(point[0] + point[1] + point[axes - 1]);
  }
  Interval whole() const { return {times.front(), times.back()}; }
  /// The frames that span `window`; at least one.
  Clip within(Interval window) const;
};

/// Throws unless the clip has frames, rising times, and a possible shape and values.
void check_clip(const Clip& clip);

/// The paper's smallest extent, in time: from when the joints leave the first pose until they reach
/// the last. Distances from those poses need no rate, and suffer less from jitter than speeds do.
Interval moving_extent(const Clip& clip);

}  // namespace limbwise::gesture
