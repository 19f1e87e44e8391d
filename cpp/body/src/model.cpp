#include "limbwise/body/model.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "limbwise/body/swing.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr double kHeelBehindAnkle = 0.04;

/// A left limb's direction when it is flexed from hanging, and then abducted.
Vector3d swung(double flexion, double abduction = 0) {
  const double forward = flexion / kDegrees, out = abduction / kDegrees;
  return {std::sin(out), -std::cos(forward) * std::cos(out), std::sin(forward) * std::cos(out)};
}

/// Wider than a clinic's norms, so that they hold for dancers and for a lax knee.
std::vector<JointLimit> all_limits() {
  std::vector<JointLimit> limits;
  const auto add = [&](int segment, const Vector3d& axis, double half_angle) {
    const double radians = half_angle / kDegrees;
    limits.push_back({segment, axis, std::cos(radians), std::sin(radians)});
    if (segment == Segment::kTrunk) return;
    limits.push_back(limits.back());
    limits.back().segment += 1;
    limits.back().axis.x() *= -1;
  };
  add(Segment::kTrunk, swung(165), 70);          // 55° of extension to 85° of flexion
  add(Segment::kLeftGirdle, swung(0, 80), 65);   // Its neck end is only roughly known.
  add(Segment::kLeftForearm, swung(0), 160);     // Its hinge is free, since the shoulder twists.
  add(Segment::kLeftThigh, swung(55, 20), 115);  // to 60° of extension
  add(Segment::kLeftShank, swung(-80), 87);      // 7° of hyperextension to 167° of flexion
  add(Segment::kLeftShank, swung(0, 90), 105);   // 15° of varus
  add(Segment::kLeftShank, swung(0, -90), 105);  // 15° of valgus
  add(Segment::kLeftFoot, swung(0), 125);        // about 55° of dorsiflexion
  return limits;
}

}  // namespace

BodyPoint joint_centre(const Shape& shape, int joint) {
  if (joint == kLeftHip || joint == kRightHip) {
    return {Segment::kPelvis,
            (joint == kLeftHip ? 0.5 : -0.5) * shape.hip_width * Vector3d::UnitX()};
  }
  const int segment = std::ranges::find(kSegments, joint, &Segment::end) - kSegments.begin();
  return {segment, shape.bones[segment] * kSegments[segment].axis()};
}

BodyPoint heel(const Shape& shape, int side) {
  const int foot = Segment::kLeftFoot + side;
  // With the sole flat, the foot's own Z points down by this much.
  const double sine = std::min((kAnkleHeight - kToeHeight) / shape.bones[foot], 0.7);
  const double cosine = std::sqrt(1 - sine * sine);
  return {foot, -kAnkleHeight * Vector3d(0, cosine, -sine) -
                    kHeelBehindAnkle * Vector3d(0, sine, cosine)};
}

std::span<const JointLimit> joint_limits() {
  static const std::vector<JointLimit> kLimits = all_limits();
  return kLimits;
}

}  // namespace limbwise::body
