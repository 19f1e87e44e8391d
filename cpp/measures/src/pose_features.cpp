#include "limbwise/measures/pose_features.hpp"

#include "limbwise/body/inverse_kinematics.hpp"

namespace limbwise::measures {
namespace {

using namespace body;
using Eigen::Vector3d;

constexpr float kInferredWeight = 0.2f;

}  // namespace

float PoseFeatures::cosine(const PoseFeatures& other) const {
  const FeatureValues shared = FeatureValues::Map(kImportance.data()) * weights.min(other.weights);
  const float sizes = (shared * values.square()).sum() * (shared * other.values.square()).sum();
  return (shared * values * other.values).sum() / std::sqrt(sizes + 1e-12f);
}

PoseFeatures PoseFeatures::mirrored() const {
  PoseFeatures mirror = *this;
  for (FeatureValues* part : {&mirror.values, &mirror.weights}) {
    part->head<kSideFeatures>().swap(part->segment<kSideFeatures>(kSideFeatures));
  }
  mirror.values[kVertical + 1] *= -1;
  return mirror;
}

double leg_length(const Pose& pose) {
  // Each bone, and how many of it make a leg.
  constexpr std::array<std::pair<int, double>, 4> kBones = {
      {{kLeftThigh, 2}, {kRightThigh, 2}, {kLeftUpperArm, 2.85}, {kRightUpperArm, 2.85}}};
  for (const auto& [link, times] : kBones) {
    if (const double length = kLinks[link].in(pose).norm(); length > 1e-3) return times * length;
  }
  return NAN;
}

PoseFeatures features_of(const Pose& pose, const Seen& seen, double leg) {
  Pose torso = pose;
  const bool has_hips = !kPelvis.in(pose).hasNaN();
  if (pose.col(kLeftHip).hasNaN() && pose.col(kRightHip).hasNaN()) {
    torso.middleCols<2>(kLeftHip).colwise() = pose.col(kWaist);
  }
  const Eigen::Matrix3d axes = torso_frame(torso);
  // Without a trunk the vertical stands in for it, which is wrong for whoever leans.
  const bool has_trunk = !(kChest.in(torso) - kPelvis.in(torso)).hasNaN();
  const float trust = has_trunk ? 1 : kInferredWeight;

  PoseFeatures features;
  const auto set = [&](int column, double value, float weight) {
    if (!std::isfinite(float(value))) return;
    features.values[column] = value, features.weights[column] = weight;
  };
  const auto weight_of = [&](int a, int b) { return seen[a] && seen[b] ? 1 : kInferredWeight; };
  const auto direction = [&](int link) {
    const Vector3d bone = kLinks[link].in(pose);
    return Vector3d(bone / bone.norm());
  };
  const double lower_ankle = std::min(pose(1, kLeftAnkle), pose(1, kRightAnkle));
  for (int side = 0; side < 2; ++side) {
    const int first = side * kSideFeatures;
    for (int bone = 0; bone < 4; ++bone) {
      const int link = kLeftUpperArm + 2 * bone + side, column = first + 3 * bone;
      const Vector3d own = axes.transpose() * direction(link);
      const float weight = trust * weight_of(kLinks[link].from.a, kLinks[link].to.a);
      set(column, own.z(), weight);
      set(column + 1, side ? -own.x() : own.x(), weight);
      set(column + 2, own.y(), weight);
    }
    set(first + kToesUp, -direction(kLeftShank + side).dot(direction(kLeftFoot + side)),
        weight_of(kLeftAnkle + side, kLeftToe + side));
    if (!pose.middleCols<2>(kLeftAnkle).hasNaN()) {
      set(first + kFootLift, 2 * (pose(1, kLeftAnkle + side) - lower_ankle) / leg,
          weight_of(kLeftAnkle, kRightAnkle));
    }
  }
  if (has_trunk) {
    const std::array<double, 3> vertical = {axes(1, 2), axes(1, 0), axes(1, 1)};
    for (int i = 0; i < 3; ++i) set(kVertical + i, vertical[i], has_hips ? 1 : 0.5f);
  }
  const double height = std::fmax(torso(1, kLeftHip), torso(1, kRightHip)) +
                        std::fmin(torso(1, kLeftHip), torso(1, kRightHip));
  set(kHeight, height / 2 / leg, has_hips ? 1 : 0.5f);
  return features;
}

}  // namespace limbwise::measures
