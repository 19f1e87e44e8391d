#include "limbwise/body/segment_angle_margins.hpp"

#include <Eigen/Geometry>

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

// Chosen on simulated cameras. They allow for links that err together, and for the error of the
// direction that the pelvis turns from.
constexpr SegmentAngles kFactors = {NAN, 1, 1.4, NAN, NAN, 1, 1, 1, 1, 1.2, 1.2};
constexpr double kLevelSpread = 0.015;  // Radians by which the world's own up is off, sideways.

class LinkErrors {
 public:
  LinkErrors(const Pose& pose, const LinkSpreads& spreads, const Vector3d& camera)
      : links_(measured_links(pose)), spreads_(spreads), sight_(line_of_sight(pose, camera)) {}

  Vector3d direction(int link) const { return links_.col(link).normalized(); }

  /// Of an angle that has this gradient in the link's direction. A missing link adds nothing.
  double variance(int link, const Vector3d& gradient) const {
    const double along = std::pow(gradient.dot(sight_), 2), across = gradient.squaredNorm() - along;
    const double metres =
        std::pow(spreads_(0, link), 2) * along + std::pow(spreads_(1, link), 2) * across;
    return links_.col(link).hasNaN() ? 0 : metres / links_.col(link).squaredNorm();
  }

 private:
  LinkVectors links_;
  LinkSpreads spreads_;
  Vector3d sight_;
};

/// The plane of the limb's hinge may be off, and so may the torso that it is held against.
double twist_variance(const LinkErrors& errors, int upper, int line, const Eigen::Matrix3d& torso) {
  const Vector3d bone = errors.direction(upper), lower = errors.direction(upper + 2);
  const Vector3d hinge = bone.cross(lower) / bone.cross(lower).squaredNorm();
  return errors.variance(upper + 2, hinge) + errors.variance(upper, bone.dot(lower) * hinge) +
         errors.variance(line, bone.cross(torso.col(0))) +
         errors.variance(kTrunk, bone.dot(torso.col(0)) * torso.col(2));
}

double valgus_variance(const LinkErrors& errors, int side, const Vector3d& facing) {
  double variance = 0, by_heading = 0;
  for (const int link : {kLeftThigh, kLeftShank}) {
    const Vector3d bone = errors.direction(link + side), normal = facing.cross(bone);
    variance += errors.variance(link + side, normal / normal.squaredNorm());
    by_heading +=
        (link == kLeftThigh ? 1 : -1) * bone.y() * bone.dot(facing) / normal.squaredNorm();
  }
  return variance + errors.variance(kHipLine, by_heading * facing);
}

}  // namespace

SegmentAngles segment_angle_margins(const SegmentAngles& angles, const Pose& pose,
                                    const LinkSpreads& spreads, const Vector3d& camera) {
  const LinkErrors errors(pose, spreads, camera);
  const Eigen::Matrix3d torso = torso_frame(pose);
  const Vector3d left = errors.direction(kHipLine), level = left.cross(Vector3d::UnitY());
  const Vector3d facing = level.normalized();
  SegmentAngles margins = {};
  margins[kPelvisObliquity] =
      errors.variance(kHipLine, facing.cross(left)) + kLevelSpread * kLevelSpread;
  margins[kPelvisRotation] = errors.variance(kHipLine, facing / level.norm());
  for (int side = 0; side < 2; ++side) {
    margins[kLeftHipRotation + side] = twist_variance(errors, kLeftThigh + side, kHipLine, torso);
    margins[kLeftKneeValgus + side] = valgus_variance(errors, side, facing);
    margins[kLeftShoulderRotation + side] =
        twist_variance(errors, kLeftUpperArm + side, kShoulderLine, torso);
  }
  for (std::size_t i = 0; i < margins.size(); ++i) {
    const double width = kFactors[i] * kSpreadsInMargin * kDegrees * std::sqrt(margins[i]);
    margins[i] = std::isnan(angles[i]) ? NAN : width;
  }
  return margins;
}

}  // namespace limbwise::body
