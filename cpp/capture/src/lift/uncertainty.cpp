#include "limbwise/lift/uncertainty.hpp"

#include "limbwise/lift/bone_lengths.hpp"

namespace limbwise::lift {
namespace {

// From a mean error to its 90th percentile; training/validate.py checks it.
constexpr double kJointCalibration = 1.75;
// Metres. Seen limb joints have a spread of 2 to 8 cm, and misnamed ones mostly of over 20.
constexpr float kWidestRaySpread = 0.11f;

}  // namespace

bool forms_body(const Estimate& estimate, const Observation& rays) {
  const auto confidence = rays.confidence.head<body::kLeftToe>();
  return (confidence * (estimate.ray_spread.head<body::kLeftToe>() - kWidestRaySpread)).sum() <= 0;
}

JointMargins joint_margins(const Estimate& estimate, double scale, double focal_spread) {
  const double turn = focal_spread * estimate.pelvis().head<2>().norm() / estimate.pelvis().norm();
  const JointValues reach = (estimate.joints.colwise() - estimate.pelvis()).colwise().norm();
  const JointValues variance =
      estimate.joint_spread.square() + (float(0.5 * turn) * reach).square();
  return kJointCalibration * scale * variance.sqrt().cast<double>();
}

body::LinkSpreads link_spreads(const Estimate& estimate, double scale) {
  body::LinkSpreads spreads;
  for (int k = 0; k < body::kLinkCount; ++k) {
    // A ray's spread is a distance in the plane; each axis has 2/pi of it.
    spreads.col(k) << estimate.link_spread[k],
        0.64 * std::sqrt(lateral_variance(estimate, body::kLinks[k]));
  }
  return scale * spreads;
}

void blank_missing(Statuses& statuses, body::Pose& pose, JointMargins* margins) {
  for (int j = 0; j < body::kJoints; ++j) {
    if (!pose.col(j).allFinite()) statuses[j] = Status::kMissing;
    if (statuses[j] != Status::kMissing) continue;
    pose.col(j).setConstant(NAN);
    if (margins) (*margins)[j] = NAN;
  }
}

}  // namespace limbwise::lift
