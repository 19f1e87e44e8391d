// A pose as the catalogue knows it: the same from any view, and for a body of any size.
#pragma once

#include <Eigen/Core>
#include <array>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::measures {

/// Columns. Bones are unit vectors in the trunk's axes: forward, outward and up. The right side's
/// columns follow the left's.
enum Feature : int {
  kUpperArm = 0,
  kForearm = 3,
  kThigh = 6,
  kShank = 9,
  kToesUp = 12,    ///< The cosine between shank and foot, negated.
  kFootLift = 13,  ///< Over the lower ankle, in half leg lengths.
  kSideFeatures = 14,
  kVertical = 28,  ///< Forward, left and up.
  kHeight = 31,    ///< Of the pelvis, in leg lengths. Only its changes mean anything.
  kFeatureCount = 32,
};
using FeatureValues = Eigen::Array<float, kFeatureCount, 1, Eigen::DontAlign>;

/// Roughly the mass that each feature moves. An ankle lifts the whole body.
inline constexpr std::array<float, kFeatureCount> kImportance = {
    1, 1, 1, 0.6f, 0.6f, 0.6f, 1.5f, 1.5f, 1.5f, 1, 1, 1, 2, 0.3f,  // Left.
    1, 1, 1, 0.6f, 0.6f, 0.6f, 1.5f, 1.5f, 1.5f, 1, 1, 1, 2, 0.3f,  // Right.
    2, 2, 2, 4};

/// Whether each joint was seen, and not inferred. A missing one is NaN in its pose.
using Seen = std::array<bool, body::kJoints>;

struct PoseFeatures {
  FeatureValues values = FeatureValues::Zero();
  /// 1 for what was seen, less for what was inferred, and 0 for what is missing.
  FeatureValues weights = FeatureValues::Zero();

  /// Takes these as a change of pose: how much of the body moves, and how far. A thigh that swings
  /// through a radian, with its shank, makes about 1.5.
  float norm() const {
    return std::sqrt((FeatureValues::Map(kImportance.data()) * weights * values.square()).sum());
  }
  /// The cosine between two changes, over what both show.
  float cosine(const PoseFeatures& other) const;
  PoseFeatures mirrored() const;
  PoseFeatures operator-(const PoseFeatures& other) const {
    return {values - other.values, weights.min(other.weights)};
  }
};

/// `leg` is the length from hip to ankle.
PoseFeatures features_of(const body::Pose& pose, const Seen& seen, double leg);

/// From the legs, or else from the arms; NaN without either.
double leg_length(const body::Pose& pose);

/// The mean of several, each feature by its weight.
class FeatureMean {
 public:
  /// A `count` of -1 takes one out again.
  void add(const PoseFeatures& features, float count = 1) {
    sums_ += count * features.weights * features.values;
    weights_ += count * features.weights;
    count_ += count;
  }
  PoseFeatures mean() const {
    PoseFeatures mean;
    const float share = 1 / std::max(count_, 1.f);
    for (int i = 0; i < kFeatureCount; ++i) {  // Without a branch, so that it is vectorised.
      const float known = weights_[i] > 1e-3f;
      mean.values[i] = known * sums_[i] / (weights_[i] + (1 - known));
      mean.weights[i] = known * weights_[i] * share;
    }
    return mean;
  }

 private:
  FeatureValues sums_ = FeatureValues::Zero(), weights_ = FeatureValues::Zero();
  float count_ = 0;
};

}  // namespace limbwise::measures
