// Tracking by detection. Detections join tracks, cheapest first, while the cost is under 1:
//   cost² = (distance from a constant-velocity prediction / gate)² + (appearance distance / 2.2)²
#pragma once

#include <cmath>
#include <span>

#include "limbwise/tracking/identity.hpp"

namespace limbwise::tracking {

inline constexpr std::size_t kMaxPeople = 1000;

/// Follows people from frame to frame by where they are heading and how they look.
class Tracker {
 public:
  /// Takes a frame's detections in any order, and returns the track of each. Times must rise.
  Tracks update(double time, std::span<const Detection> detections);

  /// Drops all but what following needs, for a stream that must not grow.
  void forget();

  /// Ends all tracks, since the next frame begins another shot.
  void cut();

  /// Ends all tracks, and returns `people_of` them.
  Tracks people(double least_seconds);

 private:
  Tracks active_, ended_;
  std::vector<double> cuts_;
  double time_ = -INFINITY;
};

/// The people of a whole recording. Frame `i` has the next `counts[i]` poses, of `each` points.
Tracks track_people(std::span<const double> times, std::span<const std::int64_t> counts,
                    std::span<const Point> points, std::size_t each, double least_seconds);

}  // namespace limbwise::tracking
