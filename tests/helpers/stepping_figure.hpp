// A figure that steps on the spot, for programs that use the core with no Python.
#pragma once

#include <cmath>

#include "limbwise/lift/lift.hpp"
#include "limbwise/storage/archive.hpp"

namespace figure {

using namespace limbwise;

inline body::Pose pose_at(double time) {
  body::LinkVectors links = body::LinkVectors::Zero();
  links.row(1) << 0, 0.5, 0, -0.3, -0.3, -0.26, -0.26, 0, 0, -0.42, -0.42, -0.05, -0.05, 0.17, 0.01,
      0.15, 0.13;
  links(0, body::kHipLine) = 0.18;
  links(0, body::kShoulderLine) = 0.36;
  for (int side = 0; side < 2; ++side) {
    const double lift = 0.9 * std::pow(std::max(std::sin(4 * time + 3.1416 * side), 0.0), 2);
    links.col(body::kLeftThigh + side) << 0, -0.42 * std::cos(lift), 0.42 * std::sin(lift);
    links(2, body::kLeftFoot + side) = 0.13;
  }
  return body::assemble({0, 0.91, 0}, links);
}

using Pixels = Eigen::Matrix<double, 2, body::kJoints, Eigen::DontAlign>;

/// Seen from 4 m away, 45 degrees round.
inline Pixels pixels_at(double time) {
  Eigen::Matrix3d rotation;
  rotation << 0.7071, 0, 0.7071, 0, -1, 0, 0.7071, 0, -0.7071;
  const body::Pose seen = (rotation * pose_at(time)).colwise() + Eigen::Vector3d(0, 1, 4);
  return (1400 * seen.topRows<2>() * seen.row(2).cwiseInverse().asDiagonal()).colwise() +
         Eigen::Vector2d(960, 540);
}

inline lift::KeypointMap all_joints() {
  return lift::KeypointMap(
      std::vector<std::string>(body::kJointNames.begin(), body::kJointNames.end()));
}

inline lift::Options camera() {
  lift::Options options;
  options.image_size = {1920, 1080};
  options.lens = body::Lens{{1400, 1400}, {960, 540}};
  return options;
}

inline lift::Network read_network(const char* path) {
  return lift::Network(storage::read_file(path));
}

}  // namespace figure
