#include "limbwise/lift/features.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "limbwise/body/swing.hpp"

namespace limbwise::lift {
namespace {

using body::kJoints;

constexpr float kFadePerTick = 1.f / 16;
constexpr float kSizeSmoothing = 0.25f;
constexpr float kTypicalSize = 0.12f;
constexpr float kMinSize = 1e-3f;
constexpr float kLargestFeature = 8;
constexpr float kSmallRadius = 20;  // Pixels.

constexpr float kTrunkSmoothing = 0.5f;
constexpr float kFullTrunk = 0.9f;  // Apparent radii. A trunk that looks shorter is seen end on.
constexpr float kRollFrom = 0.35f, kRollWhollyFrom = 1.3f;  // Radians of lean in the picture.

/// The heights of a standing person's joints in trunk lengths, and their say in where the trunk
/// points. The head and legs matter only when the shoulders or hips are out of view.
constexpr std::array<float, kJoints> kHeights = {1,     1,     0,     0, 0, 0,    0,   0,    -0.8f,
                                                 -0.8f, -1.7f, -1.7f, 0, 0, 0.3f, 1.f, 1.3f, 1.6f};
constexpr std::array<float, kJoints> kSay = {1,     1,      0,      0, 0, 0, 1, 1,    0.02f,
                                             0.02f, 0.005f, 0.005f, 0, 0, 0, 0, 0.2f, 0};

}  // namespace

Eigen::Matrix3f aimed_at(const Eigen::Vector2f& ray) {
  Eigen::Matrix3f rotation;
  rotation.row(2) = ray.homogeneous().normalized();
  rotation.row(0) = Eigen::Vector3f(1, 0, -ray.x()).normalized();
  rotation.row(1) = rotation.row(2).cross(rotation.row(0));
  return rotation;
}

void FeatureStream::remember(const Observation& rays) {
  Eigen::Vector2f shift = Eigen::Vector2f::Zero();
  float followed = 0;
  for (int j = 0; j < kJoints; ++j) {
    if (!rays.seen(j) || !last_.seen(j)) continue;
    shift += rays.xy.col(j) - last_.xy.col(j);
    ++followed;
  }
  shift /= std::max(followed, 1.f);
  for (int j = 0; j < kJoints; ++j) {
    if (rays.seen(j)) {
      last_.xy.col(j) = rays.xy.col(j);
      presence_[j] = 1;
    } else {
      last_.xy.col(j) += shift;
      presence_[j] = std::max(presence_[j] - kFadePerTick, 0.f);
    }
  }
  last_.confidence = rays.confidence;
}

/// The roll that brings the trunk upright. `xy` is in apparent radii.
float FeatureStream::follow_trunk(const ImagePoints& xy) {
  const JointValues say = presence_ * JointValues::Map(kSay.data());
  JointValues heights = JointValues::Map(kHeights.data());
  heights -= (say * heights).sum() / std::max(say.sum(), 1e-6f);
  const Eigen::Vector2f trunk =
      xy * (say * heights).matrix() / ((say * heights.square()).sum() + 1e-3f);
  trunk_ = trunk_ ? Eigen::Vector2f(*trunk_ + kTrunkSmoothing * (trunk - *trunk_)) : trunk;
  const float doubt = 1.2f * std::max(1 - trunk_->norm() / kFullTrunk, 0.f);
  const float lean = std::atan2(trunk_->x(), doubt - trunk_->y());
  return lean * body::smoothstep(std::abs(lean), kRollFrom, kRollWhollyFrom);
}

VirtualCamera FeatureStream::push(const Observation& rays, float* features) {
  remember(rays);
  const VirtualCamera before = camera_;
  const float total = presence_.sum();
  if (total > 0) camera_.rotation = aimed_at(last_.xy * presence_.matrix() / total);

  Eigen::Map<ImagePoints> xy(features);
  float spread = 0;
  for (int j = 0; j < kJoints; ++j) {
    const Eigen::Vector3f turned = camera_.rotation * last_.xy.col(j).homogeneous();
    xy.col(j) = turned.head<2>() / std::max(turned.z(), 0.1f);
    if (presence_[j] == 0) xy.col(j).setZero();
    spread += presence_[j] * xy.col(j).squaredNorm();
  }
  const bool first = before.size == 0;
  if ((presence_ > 0).count() >= 2) {
    const float size = std::max(std::sqrt(spread / total), kMinSize);
    camera_.size = first ? size : before.size + kSizeSmoothing * (size - before.size);
  }
  VirtualCamera now = camera_;
  if (now.size == 0) now.size = kTypicalSize;

  xy /= now.size;
  now.roll = follow_trunk(xy);
  const Eigen::Matrix2f rolled = Eigen::Rotation2Df(-now.roll).matrix();
  xy = rolled * xy;
  now.rotation.topRows<2>() = rolled * now.rotation.topRows<2>();
  JointValues::Map(features + 2 * kJoints) = rays.confidence;
  JointValues::Map(features + 3 * kJoints) = presence_;
  const Eigen::Vector3f earlier_aim = now.rotation * before.rotation.row(2).transpose();
  float* frame = features + 4 * kJoints;
  frame[0] = first ? 0 : -8 * earlier_aim.x() / now.size;
  frame[1] = first ? 0 : -8 * earlier_aim.y() / now.size;
  frame[2] = first ? 0 : 20 * std::log(now.size / before.size);
  frame[3] = std::log(now.size / kTypicalSize);
  frame[4] = 2 * now.rotation(2, 0);
  frame[5] = 2 * now.rotation(2, 1);
  frame[6] = from_detector_;
  frame[7] = causal_;
  frame[8] = std::sin(now.roll);
  frame[9] = std::cos(now.roll) - 1;
  frame[10] = from_detector_ ? std::min(kSmallRadius * rays.pixel / now.size, 2.f) : 0;
  for (int i = 0; i < kFeatures; ++i) {
    features[i] = std::clamp(features[i], -kLargestFeature, kLargestFeature);
  }
  return now;
}

}  // namespace limbwise::lift
