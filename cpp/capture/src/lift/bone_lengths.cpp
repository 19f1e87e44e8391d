#include "limbwise/lift/bone_lengths.hpp"

namespace limbwise::lift {
namespace {

constexpr double kMinSpread = 0.002;
constexpr double kDepthSpreadGain = 1.6;  // From a link's mean error in depth to a cautious spread.
constexpr double kAsymmetryKept = 0.85;

}  // namespace

void BoneLengthEstimator::add(const Estimate& estimate, double span) {
  const body::LinkVectors links = body::links_of(estimate.pose());
  const Eigen::Vector3d aim = estimate.pelvis().cast<double>().normalized();
  for (int k = 0; k < body::kLinkCount; ++k) {
    const double length = std::max(links.col(k).norm(), 1e-6);
    const double along = std::pow(links.col(k).dot(aim) / length, 2);
    const double depth_variance = std::pow(kDepthSpreadGain * estimate.link_spread[k], 2);
    // An uncertain depth shortens the estimated link, whichever way it points.
    const double shortening = depth_variance / (2 * length);
    const double weight =
        span / (kMinSpread * kMinSpread + (1 - along) * lateral_variance(estimate, k) +
                along * depth_variance + shortening * shortening);
    sums_[k] += weight * length;
    weights_[k] += weight;
  }
}

body::LinkLengths BoneLengthEstimator::lengths() const {
  body::LinkLengths lengths = sums_.cwiseQuotient(weights_);
  // Left and right are nearly equal, so the better seen side informs the other.
  for (int k = body::kLeftUpperArm; k < body::kRightFoot; k += 2) {
    const double both = sums_.segment<2>(k).sum() / weights_.segment<2>(k).sum();
    lengths.segment<2>(k) = both + kAsymmetryKept * (lengths.segment<2>(k).array() - both);
  }
  return lengths;
}

body::Pose with_lengths(const body::Pose& pose, const body::LinkLengths& lengths) {
  body::LinkVectors links = body::links_of(pose);
  for (int k = 0; k < body::kLinkCount; ++k) {
    if (body::kLinks[k].rigid) links.col(k) = lengths[k] * links.col(k).normalized();
  }
  return body::assemble(body::kPelvis.in(pose), links);
}

}  // namespace limbwise::lift
