// One length for each link of a person, from frames that each show it a little differently.
//   length = Σ (duration / variance) lengthₜ / Σ (duration / variance)
#pragma once

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// The variance of a link's length that comes from its ends' errors across the line of sight.
inline double lateral_variance(const Estimate& estimate, int link) {
  const auto of = [&](const body::Point& point) {
    const double a = estimate.ray_spread[point.a], b = estimate.ray_spread[point.b];
    return 0.5 * (a * a + b * b);
  };
  return of(body::kLinks[link].from) + of(body::kLinks[link].to);
}

/// A weighted mean in which a frame counts most where the link lies across the line of sight,
/// since there its length owes nothing to the estimated depth.
class BoneLengthEstimator {
 public:
  /// `span` is the frame's duration.
  void add(const Estimate& estimate, double span);
  body::LinkLengths lengths() const;

 private:
  body::LinkLengths sums_ = body::LinkLengths::Zero(), weights_ = body::LinkLengths::Zero();
};

/// The pose with its rigid links at exactly these lengths, in the same directions.
body::Pose with_lengths(const body::Pose& pose, const body::LinkLengths& lengths);

/// The factor that makes a body of this stature `height` tall.
inline double scale_to_height(double stature, double height) {
  return (height / kModelStature) * (kModelStature - body::kAnkleHeight) /
         (stature - body::kAnkleHeight);
}

}  // namespace limbwise::lift
