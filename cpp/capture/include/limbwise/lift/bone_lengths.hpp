// One length for each bone of a person, from frames that each show it a little differently.
//   length = Σ (duration / variance) lengthₜ / Σ (duration / variance)
#pragma once

#include "limbwise/body/model.hpp"
#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// The variance of a link's length that comes from its ends' errors across the line of sight.
inline double lateral_variance(const Estimate& estimate, const body::Link& link) {
  const auto of = [&](const body::Point& point) {
    const double a = estimate.ray_spread[point.a], b = estimate.ray_spread[point.b];
    return 0.5 * (a * a + b * b);
  };
  return of(link.from) + of(link.to);
}

struct BodyLengths {
  body::Shape shape;
  /// From hips to shoulders, and between the shoulders. These are no bones, but give little.
  double trunk, shoulders;
};

/// A weighted mean in which a frame counts most where the bone lies across the line of sight,
/// since there its length owes nothing to the estimated depth.
class BoneLengthEstimator {
 public:
  /// `span` is the frame's duration.
  void add(const Estimate& estimate, double span);
  BodyLengths lengths() const;

 private:
  /// The segments' bones, then the first three links.
  using Sums = Eigen::Array<double, body::kSegmentCount + 3, 1>;
  Sums sums_ = Sums::Zero(), weights_ = Sums::Zero();
};

/// The factor that makes a body of this stature `height` tall.
inline double scale_to_height(double stature, double height) {
  return (height / kModelStature) * (kModelStature - body::kAnkleHeight) /
         (stature - body::kAnkleHeight);
}

}  // namespace limbwise::lift
