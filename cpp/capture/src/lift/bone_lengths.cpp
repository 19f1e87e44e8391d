#include "limbwise/lift/bone_lengths.hpp"

namespace limbwise::lift {
namespace {

using namespace body;

constexpr double kMinSpread = 0.002, kShortest = 1e-3;
constexpr double kDepthInflation = 1.6;  // From a link's mean error in depth to a cautious spread.
constexpr double kAsymmetryKept = 0.85;

/// For each length, the link whose depth is as sure as its own.
constexpr std::array<int, kSegmentCount + 3> kLikeLink = {
    kLowerBack,     kTrunk,       kShoulderLine, kShoulderLine, kLeftUpperArm,
    kRightUpperArm, kLeftForearm, kRightForearm, kLeftThigh,    kRightThigh,
    kLeftShank,     kRightShank,  kLeftFoot,     kRightFoot,    kThroat,
    kSkull,         kHipLine,     kTrunk,        kShoulderLine};

}  // namespace

void BoneLengthEstimator::add(const Estimate& estimate, double span) {
  const Pose pose = estimate.pose();
  const Eigen::Vector3d aim = estimate.pelvis().cast<double>().normalized();
  for (int k = 0; k < sums_.size(); ++k) {
    const Link link = k < kSegmentCount ? Link{kSegments[k].start, kSegments[k].end, true}
                                        : kLinks[k - kSegmentCount];
    const double length = std::max(link.in(pose).norm(), kShortest);
    const double along = std::pow(link.in(pose).dot(aim) / length, 2);
    const double depth_variance = std::pow(kDepthInflation * estimate.link_spread[kLikeLink[k]], 2);
    // An uncertain depth shortens the estimated link, whichever way it points.
    const double shortening = depth_variance / (2 * length);
    const double weight =
        span / (kMinSpread * kMinSpread + (1 - along) * lateral_variance(estimate, link) +
                along * depth_variance + shortening * shortening);
    sums_[k] += weight * length;
    weights_[k] += weight;
  }
}

BodyLengths BoneLengthEstimator::lengths() const {
  Sums lengths = sums_ / weights_;
  // Left and right are nearly equal, so the better seen side informs the other.
  for (int k = Segment::kLeftGirdle; k < Segment::kRightFoot; k += 2) {
    const double both = sums_.segment<2>(k).sum() / weights_.segment<2>(k).sum();
    lengths.segment<2>(k) = both + kAsymmetryKept * (lengths.segment<2>(k) - both);
  }
  const auto links = lengths.tail<3>();
  return {{lengths.head<kSegmentCount>(), links[kHipLine]}, links[kTrunk], links[kShoulderLine]};
}

}  // namespace limbwise::lift
