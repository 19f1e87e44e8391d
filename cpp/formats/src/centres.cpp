#include "limbwise/formats/centres.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <vector>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Vector3d;

/// Half a joint's width and a marker's radius, in lengths of the shank.
constexpr double kKneeDepth = 0.145, kAnkleDepth = 0.105, kElbowDepth = 0.1;
constexpr double kTypicalShank = 0.42, kTypicalShoulders = 0.36;
/// An acromion lies above the joint by this share of the distance between the two.
constexpr double kAcromion = 0.17;

/// NaN for a vector of no length.
Vector3d direction(const Vector3d& vector) {
  const double length = vector.norm();
  return vector * (length > 1e-9 ? 1 / length : NAN);
}

Vector3d or_zero(const Vector3d& vector) { return vector.hasNaN() ? Vector3d::Zero() : vector; }

Vector3d direction_across(const Vector3d& vector, const Vector3d& bone) {
  const Vector3d along = direction(bone);
  return direction(vector - along * vector.dot(along));
}

/// The regression of Harrington et al. (2007) on the pelvis's width and depth.
std::array<Vector3d, 2> hips_of(const PelvisMarkers& markers) {
  const Vector3d front = (markers.col(0) + markers.col(1)) / 2;
  const Vector3d width = markers.col(0) - markers.col(1), depth = front - markers.col(2);
  const Vector3d leftward = direction(width), forward = direction_across(depth, width);
  const Vector3d middle = front - (0.24 * depth.norm() + 0.0099) * forward -
                          (0.30 * width.norm() + 0.0109) * forward.cross(leftward);
  const Vector3d aside = (0.33 * width.norm() + 0.0073) * leftward;
  return {middle + aside, middle - aside};
}

double shank_of(std::span<const Pose> poses, int side) {
  std::vector<double> lengths;
  for (const Pose& pose : poses) {
    const double length = kLinks[kLeftShank + side].in(pose).norm();
    if (!std::isnan(length)) lengths.push_back(length);
  }
  return lengths.empty() ? kTypicalShank : median(lengths);
}

bool is_ever_seen(std::span<const Pose> poses, int link) {
  return std::ranges::any_of(poses,
                             [&](const Pose& pose) { return !kLinks[link].in(pose).hasNaN(); });
}

/// `inward` is the shank's length, negative on the right side.
void move_elbow(Pose& pose, int side, double inward) {
  const Vector3d upper = kLinks[kLeftUpperArm + side].in(pose);
  const Vector3d lower = kLinks[kLeftForearm + side].in(pose);
  // A bent arm shows its hinge; a straight one is taken to hang as usual.
  const Vector3d hinge = or_zero(direction(upper).cross(direction(lower)));
  const Vector3d right =
      hinge * hinge.norm() - 0.2 * or_zero(direction(kLinks[kShoulderLine].in(pose)));
  pose.col(kLeftElbow + side) += kElbowDepth * inward * direction_across(right, upper);
}

void move_leg(Pose& pose, int side, double inward, const JointMask& beside) {
  const int knee = kLeftKnee + side, ankle = kLeftAnkle + side;
  const Vector3d knee_skin = pose.col(knee), ankle_skin = pose.col(ankle);
  const Vector3d by_pelvis = -or_zero(direction(kLinks[kHipLine].in(pose)));
  // A leg's axes depend on its bones, so they are found again from the first estimates.
  for (int round = 0; round < 2; ++round) {
    const Vector3d thigh = kLinks[kLeftThigh + side].in(pose);
    const Vector3d shank = kLinks[kLeftShank + side].in(pose);
    // A leg turns about itself less than the foot does, and more than the pelvis.
    const Vector3d right =
        or_zero(direction(shank.cross(kLinks[kLeftFoot + side].in(pose)))) + by_pelvis;
    if (beside[knee])
      pose.col(knee) = knee_skin + kKneeDepth * inward * direction_across(right, thigh);
    if (beside[ankle])
      pose.col(ankle) = ankle_skin + kAnkleDepth * inward * direction_across(right, shank);
  }
}

}  // namespace

void move_to_centres(std::span<Pose> poses, std::span<const PelvisMarkers> pelvis,
                     const JointMask& beside) {
  require(pelvis.size() == poses.size(), "each pose needs its markers of the pelvis");
  const double inward[] = {shank_of(poses, 0), -shank_of(poses, 1)};
  // A set for the arms may have no pelvis, or one shoulder.
  const auto has_pelvis = [](const PelvisMarkers& markers) { return !markers.hasNaN(); };
  const bool has_trunk = is_ever_seen(poses, kTrunk) || std::ranges::any_of(pelvis, has_pelvis);
  const bool has_width = is_ever_seen(poses, kShoulderLine);
  runtime::PeriodicCheckpoint checkpoints;
  for (std::size_t t = 0; t < poses.size(); ++t) {
    checkpoints.step();
    Pose& pose = poses[t];
    const auto hips = hips_of(pelvis[t]);
    for (int side : {0, 1}) {
      if (beside[kLeftHip + side]) pose.col(kLeftHip + side) = hips[side];
    }
    const double width = has_width ? kLinks[kShoulderLine].in(pose).norm() : kTypicalShoulders;
    const Vector3d up =
        has_trunk && has_width ? direction(kLinks[kTrunk].in(pose)) : Vector3d::UnitY();
    const Vector3d drop = kAcromion * width * up;
    for (int side : {0, 1}) {
      if (beside[kLeftShoulder + side]) pose.col(kLeftShoulder + side) -= drop;
    }
    for (int side : {0, 1}) {
      if (beside[kLeftElbow + side]) move_elbow(pose, side, inward[side]);
      move_leg(pose, side, inward[side], beside);
    }
  }
}

}  // namespace limbwise::formats
