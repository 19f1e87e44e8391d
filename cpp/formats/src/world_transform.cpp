#include "limbwise/formats/world_transform.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <vector>

#include "limbwise/runtime/errors.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Vector3d;
using Sample = std::vector<const Pose*>;

constexpr std::size_t kPlacingFrames = 64;
/// Thigh and shank together, as a share of height and as multiples of the trunk and of an arm.
constexpr double kLegInHeight = 0.49, kLegInTrunks = 1.67, kLegInArms = 1.47;

/// Evenly spread frames among those that show a hip or a shoulder.
Sample sample_of(std::span<const Pose> poses) {
  Sample shown;
  for (const Pose& pose : poses) {
    const auto shows = [&](int joint) { return !std::isnan(pose(0, joint)); };
    if (shows(kLeftHip) || shows(kRightHip) || shows(kLeftShoulder) || shows(kRightShoulder)) {
      shown.push_back(&pose);
    }
  }
  require(!shown.empty(), "no frame has a hip or a shoulder");
  Sample sample(std::min(shown.size(), kPlacingFrames));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = shown[(2 * i + 1) * shown.size() / (2 * sample.size())];
  }
  return sample;
}

/// Of a measure, over the frames that have it; NaN if none has.
template <class Measure>
double quantile(const Sample& sample, double share, Measure measure) {
  std::array<double, kPlacingFrames> values;
  std::size_t count = 0;
  for (const Pose* pose : sample) count += !std::isnan(values[count] = measure(*pose));
  return count > 0 ? limbwise::quantile(std::span(values).first(count), share) : NAN;
}

/// Midway between a left joint and its twin, or whichever of them is there.
Vector3d middle(const Pose& pose, int left) {
  if (std::isnan(pose(0, left))) return pose.col(left + 1);
  return std::isnan(pose(0, left + 1)) ? pose.col(left) : Point(left, left + 1).in(pose);
}

double length(const Sample& sample, int left_link) {
  return quantile(sample, 0.5, [&](const Pose& pose) {
    return std::fmax(kLinks[left_link].in(pose).norm(), kLinks[left_link + 1].in(pose).norm());
  });
}

double leg_length(const Sample& sample) {
  const double thigh = length(sample, kLeftThigh), shank = length(sample, kLeftShank);
  const double upper = length(sample, kLeftUpperArm), fore = length(sample, kLeftForearm);
  const double trunk = quantile(sample, 0.5, [](const Pose& pose) {
    return (middle(pose, kLeftShoulder) - middle(pose, kLeftHip)).norm();
  });
  double leg = thigh + shank;
  for (const double other : {kLegInTrunks * trunk, kLegInArms * (upper + fore)}) {
    if (std::isnan(leg)) leg = other;
  }
  require(leg > 0 && std::isfinite(leg), "no frame has a whole leg, trunk or arm");
  return leg;
}

/// Nothing if the body must be scaled to a height instead.
std::optional<double> unit_of(double leg, const Hints& hints) {
  if (hints.unit) return *hints.unit;
  const auto fits = [&](double unit, double shortest, double longest) {
    return unit * leg >= shortest && unit * leg <= longest;
  };
  if (hints.stated_unit && fits(*hints.stated_unit, 0.15, 1.4)) return *hints.stated_unit;
  if (hints.height && !hints.stated_unit) return std::nullopt;
  // Inches, CMU's 1/0.45 inch, decimetres and feet lie so close that they need an adult.
  for (const double unit : {0.0254, 0.0254 / 0.45, 0.1, 0.3048}) {
    if (fits(unit, 0.65, 1.05)) return unit;
  }
  for (const double unit : {1.0, 0.01, 0.001}) {
    if (fits(unit, 0.4, 1.25)) return unit;
  }
  return std::nullopt;
}

/// A quantile of the lowest joint's height. `up` is as long as a unit is in metres.
double lowest(const Sample& sample, const Vector3d& up, double share) {
  return quantile(sample, share, [&](const Pose& pose) {
    double least = INFINITY;
    for (int j = 0; j < kJoints; ++j) least = std::min(least, up.dot(pose.col(j)));
    return least;
  });
}

bool rests_on_floor(const Sample& sample, const Vector3d& up) {
  const auto pelvis = [&](const Pose& pose) { return up.dot(middle(pose, kLeftHip)); };
  return lowest(sample, up, 0.05) > -0.15 && lowest(sample, up, 0.25) < 0.3 &&
         quantile(sample, 0.5, pelvis) > 0.04;
}

/// The axis along which the body mostly points, from the feet to the shoulders.
Vector3d long_axis(const Sample& sample) {
  Vector3d sum = Vector3d::Zero();
  for (const Pose* pose : sample) {
    const Vector3d pelvis = middle(*pose, kLeftHip);
    for (const Vector3d& part : {Vector3d(middle(*pose, kLeftShoulder) - pelvis),
                                 Vector3d(pelvis - middle(*pose, kLeftAnkle))}) {
      if (part.allFinite()) sum += part;
    }
  }
  int axis;
  sum.cwiseAbs().maxCoeff(&axis);
  return Vector3d::Unit(axis) * (sum[axis] < 0 ? -1 : 1);
}

/// For arms alone: the axis along which they hang, from shoulders at a person's height.
Vector3d up_of_arms(const Sample& sample, double unit, const Hints& hints) {
  for (const int axis : {1, 2}) {
    const double hang = quantile(sample, 0.5, [&](const Pose& pose) {
      return (middle(pose, kLeftShoulder) - middle(pose, kLeftElbow)).normalized()[axis];
    });
    const double height = quantile(
        sample, 0.5, [&](const Pose& pose) { return unit * middle(pose, kLeftShoulder)[axis]; });
    if (hang > 0.8 && height > 0.5 && height < 2) return Vector3d::Unit(axis);
  }
  require(hints.likely_up.has_value(),
          "cannot tell which way is up, as it has no hips; give it, such as --up=z or --up=y");
  return *hints.likely_up;
}

// A body's long axis is up unless the person is lying down, which shows in their resting on the
// floor of another axis.
Vector3d up_of(const Sample& sample, double unit, const Hints& hints) {
  if (hints.up) return *hints.up;
  const auto has_hip = [](const Pose* pose) { return !middle(*pose, kLeftHip).hasNaN(); };
  if (std::ranges::none_of(sample, has_hip)) return up_of_arms(sample, unit, hints);
  const Vector3d along = long_axis(sample);
  const bool is_usual = along.y() > 0 || along.z() > 0;
  const bool stands = rests_on_floor(sample, unit * along);
  if (is_usual && stands) return along;
  std::vector<Vector3d> choices;
  for (const int axis : {1, 2}) {
    const Vector3d up = Vector3d::Unit(axis);
    // A handstand looks just like a camera's axes, which point down.
    const bool is_ambiguous = along == -up && hints.likely_up != up;
    if (!is_ambiguous && rests_on_floor(sample, unit * up)) choices.push_back(up);
  }
  if (is_usual || stands) choices.push_back(along);
  if (choices.size() == 1) return choices[0];
  require(std::ranges::count(choices, hints.likely_up) > 0,
          "cannot tell which way is up, as the person is not standing on a floor at 0; "
          "give it, such as --up=z or --up=-y");
  return *hints.likely_up;
}

/// In left-handed axes, feet seem to point backwards and knees to bend the wrong way.
bool is_mirrored(const Sample& sample) {
  const double rightness = quantile(sample, 0.5, [](const Pose& pose) {
    const Vector3d left = kLinks[kHipLine].in(pose).normalized();
    double sum = 0;
    for (int side = 0; side < 2; ++side) {
      const Vector3d shank = kLinks[kLeftShank + side].in(pose).normalized();
      for (const int link : {kLeftThigh, kLeftFoot}) {
        const double sine = kLinks[link + side].in(pose).normalized().cross(shank).dot(left);
        if (!std::isnan(sine)) sum += sine;
      }
    }
    return sum;
  });
  return rightness < -0.4;
}

}  // namespace

void WorldTransform::apply(std::span<double> points) const {
  const WorldTransform own = *this;  // A copy, which writing to the points cannot change.
  for (std::size_t i = 0; i + 3 <= points.size(); i += 3) {
    const double x = points[i], y = points[i + 1], z = points[i + 2];
    for (int axis = 0; axis < 3; ++axis) {
      const auto row = own.matrix.row(axis);
      points[i + axis] = row[0] * x + row[1] * y + row[2] * z + (axis == 1 ? own.floor_offset : 0);
    }
  }
}

WorldTransform find_world_transform(std::span<const Pose> poses, const Hints& hints) {
  const Sample sample = sample_of(poses);
  const double leg = leg_length(sample), height = hints.height.value_or(kDefaultHeight);
  const std::optional<double> known_unit = unit_of(leg, hints);
  const double unit = known_unit ? *known_unit : kLegInHeight * height / leg;
  const Vector3d up = up_of(sample, unit, hints);
  const Vector3d across = up.x() == 0 ? Vector3d::UnitX() : Vector3d(0, -up.x(), 0);
  WorldTransform transform{{}, 0, known_unit ? std::nullopt : std::optional(height)};
  transform.matrix << across.transpose(), up.transpose(), across.cross(up).transpose();
  if (is_mirrored(sample)) transform.matrix.row(2) *= -1;
  transform.matrix *= unit;

  const double floor = lowest(sample, unit * up, 0.05);
  const bool has_legs = !std::isnan(length(sample, kLeftShank));
  if (has_legs && (floor < -0.15 || floor > 0.3)) {
    const bool has_toes = !std::isnan(length(sample, kLeftFoot));
    transform.floor_offset = (has_toes ? 0.02 : kAnkleHeight) - floor;
  }
  return transform;
}

bool has_crown(std::span<const Pose> poses) {
  const double cosine = quantile(sample_of(poses), 0.5, [](const Pose& pose) {
    return kLinks[kThroat].in(pose).normalized().dot(kLinks[kSkull].in(pose).normalized());
  });
  return !(cosine < 0.4);
}

std::size_t rest_frames(std::span<const Pose> poses, double step) {
  if (poses.size() < 3) return 0;
  const auto cosine = [&](int a, int b) {
    return kLinks[a].in(poses[0]).normalized().dot(kLinks[b].in(poses[0]).normalized());
  };
  for (const int upper : {kLeftUpperArm, kRightUpperArm, kLeftThigh, kRightThigh}) {
    if (cosine(upper, upper + 2) < 0.7) return 0;
  }
  const auto jump = [&](std::size_t frame) {
    double longest = 0;
    for (int j = 0; j < kJoints; ++j) {
      longest = std::max(longest, (poses[frame + 1].col(j) - poses[frame].col(j)).norm());
    }
    return longest;
  };
  const double next = poses.size() > 3 ? std::min(jump(1), jump(2)) : jump(1);
  const std::size_t sudden = jump(0) > std::max({0.1, 4 * step, 4 * next});
  if (!(cosine(kLeftUpperArm, kRightUpperArm) < -0.8)) return sudden;
  // A retargeted rig may take a few frames to leave its T-pose, faster than a person could.
  for (std::size_t frame = sudden; frame + 1 < poses.size() && frame * step < 0.1; ++frame) {
    if (jump(frame) < std::max(0.1, 15 * step)) return frame;
  }
  return sudden;
}

}  // namespace limbwise::formats
