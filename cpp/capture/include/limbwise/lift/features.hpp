// The network's input. Rays are turned to a virtual camera aimed at the person and divided by the
// person's apparent size, so that one pose gives one input anywhere in any image. The camera rolls
// with a trunk that is far from upright, so that someone who lies or hangs looks like one who
// stands.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// The network runs on ticks at this rate, whatever the video's.
inline constexpr double kTickRate = 30;

/// x and y of each joint, then confidences, presences and eleven values for the whole frame.
inline constexpr int kFeatures = 4 * body::kJoints + 11;

/// The rotation from the real camera's axes to those of one that looks along `ray`, upright.
Eigen::Matrix3f aimed_at(const Eigen::Vector2f& ray);

struct VirtualCamera {
  Eigen::Matrix3f rotation = Eigen::Matrix3f::Identity();  ///< From the real camera's axes.
  float size = 0;  ///< The person's apparent radius, as a tangent; 0 before anyone is seen.
  float roll = 0;  ///< Radians clockwise about its aim.
};

/// Turns ticks into features. It looks only at the past, so clips and streams share it.
class FeatureStream {
 public:
  /// `from_detector`: the points are a detector's surface landmarks, not joint centres.
  /// `causal`: the network will not see later ticks.
  FeatureStream(bool from_detector, bool causal) : from_detector_(from_detector), causal_(causal) {}

  /// Takes one tick of rays and writes `kFeatures` values.
  VirtualCamera push(const Observation& rays, float* features);

 private:
  void remember(const Observation& rays);
  float follow_trunk(const ImagePoints& xy);

  bool from_detector_, causal_;
  Observation last_;  // Unseen joints keep their last place on the moving body.
  JointValues presence_ = JointValues::Zero();
  VirtualCamera camera_;  // Before its roll.
  std::optional<Eigen::Vector2f> trunk_;
};

}  // namespace limbwise::lift
