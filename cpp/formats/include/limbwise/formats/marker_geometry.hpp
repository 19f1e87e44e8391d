// What the distances between recorded points say about them, and points carried by a cluster.
#pragma once

#include <span>
#include <vector>

#include "limbwise/body/skeleton.hpp"

namespace limbwise::formats {

/// The distance between two places over some frames. NaN if no frame has both.
struct Distance {
  double median;
  /// The interquartile range, as a share of the median. It is near 0 along a bone.
  double spread;
};

/// Some frames of a recording. A place on the body is the mean of a group of its points.
class PointSample {
 public:
  using Group = std::span<const int>;

  /// `points` is (frame, point).
  PointSample(std::vector<Eigen::Vector3d> points, std::size_t frames);

  Distance between(Group first, Group second) const;
  /// The share of the frames that have the whole group.
  double coverage(Group group) const;

 private:
  Eigen::Vector3d mean(std::size_t frame, Group group) const;

  std::vector<Eigen::Vector3d> points_;
  std::size_t frames_, width_;
};

/// Where `landmark` is in each frame if it keeps its place among the markers of `cluster`, which
/// `tracked` holds as (frame, marker). The motion is the least-squares one of Soderkvist and Wedin
/// (1993). NaN where under three markers are seen, lie on a line, or have lost their shape.
std::vector<Eigen::Vector3d> carried_by(std::span<const Eigen::Vector3d> cluster,
                                        const Eigen::Vector3d& landmark,
                                        std::span<const Eigen::Vector3d> tracked);

/// Makes a joint missing in the frames in which its bones are far from their usual lengths, as
/// after a failed triangulation or a swap of labels.
void drop_stretched(std::span<body::Pose> poses);

}  // namespace limbwise::formats
