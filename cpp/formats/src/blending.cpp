#include "limbwise/formats/blending.hpp"

#include "limbwise/body/model.hpp"

namespace limbwise::formats {

using namespace body;

Pose with_lengths_of(const Pose& model, const Pose& blend) {
  Pose pose = blend;
  const auto restore = [&](const Point& start, int end) {
    const Eigen::Vector3d bone = blend.col(end) - start.in(blend);
    const double length = (model.col(end) - start.in(model)).norm();
    const Eigen::Vector3d place = start.in(pose) + length / bone.norm() * bone;
    return place.allFinite() ? place : Eigen::Vector3d(blend.col(end));
  };
  const Eigen::Vector3d left = restore(kPelvis, kLeftHip), right = restore(kPelvis, kRightHip);
  pose.col(kLeftHip) = left;
  pose.col(kRightHip) = right;
  for (const Segment& segment : kSegments) {
    pose.col(segment.end) = restore(segment.start, segment.end);
  }
  return pose;
}

}  // namespace limbwise::formats
