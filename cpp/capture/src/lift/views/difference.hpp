// How two placed views differ about the joints at one moment.
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

inline constexpr double kMovementStep = 0.12;  ///< Seconds.

/// One view at one moment, in the rig's axes.
struct Sighting {
  Estimate estimate;
  Eigen::Matrix<float, 3, body::kJoints> movement;  ///< Over `kMovementStep`.
};

std::optional<Sighting> sighting_at(const Station& station, double time);

struct Difference {
  static constexpr int kUsed = body::kPairedJoints;
  using Joints = Eigen::Matrix<double, 3, kUsed>;

  Difference(const Station& a, const Estimate& first, const Station& b, const Estimate& second);

  /// In the two views' expected errors.
  double squared(int joint, const Eigen::Vector3d& miss) const {
    return miss.dot(information[joint] * miss);
  }

  Joints misses;
  Joints agreed;  ///< Where the joints are, by both views.
  std::array<Eigen::Matrix3d, kUsed> information;
  Eigen::Array<double, kUsed, 1> weights;  ///< Student's.
  Eigen::Vector3d common;  ///< The part of the misses that is about the body's place.
  Eigen::Matrix3d place_information;
};

}  // namespace limbwise::lift
