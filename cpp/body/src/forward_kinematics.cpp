#include "limbwise/body/forward_kinematics.hpp"

#include <Eigen/Geometry>

#include "limbwise/body/inverse_kinematics.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

/// For each joint, the segment that it ends.
constexpr std::array<int, kJoints> kSegmentOf = [] {
  std::array<int, kJoints> segments{};
  for (int s = 0; s < kSegmentCount; ++s) segments[kSegments[s].end] = s;
  return segments;
}();

/// For each segment, its two axes across its bone.
constexpr std::array<std::array<int, 2>, kSegmentCount> kSwingAxes = [] {
  std::array<std::array<int, 2>, kSegmentCount> axes{};
  for (int s = 0; s < kSegmentCount; ++s) {
    axes[s] = {kSegments[s].bone[0] == 0 ? 0 : 1, kSegments[s].bone[2] == 0 ? 2 : 1};
  }
  return axes;
}();

}  // namespace

Posture::Posture(const Shape& shape, const Pose& pose)
    : shape_(&shape), frames_(segment_frames(pose)) {
  for (int s = 0; s < kSegmentCount; ++s) {
    if (!std::isnan(frames_[s].sum())) continue;
    frames_[s] = s > 0 ? frames_[kSegments[s].parent] : Eigen::Matrix3d::Identity();
  }
  place(kPelvis.in(pose));
}

void Posture::place(const Vector3d& pelvis) {
  const Vector3d half_hips = 0.5 * shape_->hip_width * frames_[0].col(0);
  pose_.col(kLeftHip) = pelvis + half_hips;
  pose_.col(kRightHip) = pelvis - half_hips;
#pragma GCC unroll 16
  for (int s = 0; s < kSegmentCount; ++s) {
    const Segment& segment = kSegments[s];
    pose_.col(segment.end) =
        segment.start.in(pose_) + frames_[s] * (shape_->bones[s] * segment.axis());
  }
}

Vector3d Posture::position(const BodyPoint& point) const {
  return kSegments[point.segment].start.in(pose_) + frames_[point.segment] * point.offset;
}

void Posture::take(const Step& step) {
  for (int s = 0; s < kMovedSegments; ++s) {
    const int at = first_coordinate(s);
    Vector3d half = Vector3d::Zero();
    if (s == 0) {
      half = 0.5 * step.segment<3>(at).cast<double>();
    } else {
      for (int i = 0; i < 2; ++i) half[kSwingAxes[s][i]] = 0.5 * step[at + i];
    }
    frames_[s] *= Eigen::Quaterniond(1, half.x(), half.y(), half.z()).normalized().matrix();
  }
  place(kPelvis.in(pose_) + step.head<3>().cast<double>());
}

void Posture::add_turn(int segment, const Vector3d& torque, JacobianRow& row) const {
  if (segment >= kMovedSegments) return;
  const int at = first_coordinate(segment);
  if (segment == 0) {
    row.values.segment<3>(at) += (frames_[0].transpose() * torque).cast<float>();
  } else {
    for (int i = 0; i < 2; ++i) {
      row.values[at + i] += frames_[segment].col(kSwingAxes[segment][i]).dot(torque);
    }
  }
  row.used |= (segment == 0 ? 7u : 3u) << at;
}

void Posture::add_chain(int joint, int base, const Vector3d& direction, JacobianRow& row) const {
  while (joint != base) {
    const int segment = kSegmentOf[joint];
    const Point start = kSegments[segment].start;
    add_turn(segment, (pose_.col(joint) - start.in(pose_)).cross(direction), row);
    if (segment == 0) return;
    joint = start.a;
  }
}

void Posture::add_derivative(int joint, const Vector3d& direction, JacobianRow& row) const {
  row.values.head<3>() += direction.cast<float>();
  row.used |= 7;
  add_chain(joint, -1, direction, row);
}

void Posture::add_derivative(const BodyPoint& point, const Vector3d& direction,
                             JacobianRow& row) const {
  const Point start = kSegments[point.segment].start;
  for (const int joint : {start.a, start.b}) add_derivative(joint, 0.5 * direction, row);
  add_turn(point.segment, (frames_[point.segment] * point.offset).cross(direction), row);
}

void Posture::add_derivative(const Link& link, const Vector3d& direction, JacobianRow& row) const {
  const Point from = link.from, to = link.to;
  if (from.a == from.b && to.a == to.b && kSegments[kSegmentOf[to.a]].start.a == from.a &&
      kSegmentOf[to.a] > 0) {
    return add_chain(to.a, from.a, direction, row);
  }
  // What both ends share of their way cancels.
  const auto is_above = [](int j) { return j <= kRightShoulder || j == kNeck; };
  const int base = is_above(from.a) && is_above(to.a) ? kNeck : -1;
  for (const int joint : {to.a, to.b}) add_chain(joint, base, 0.5 * direction, row);
  for (const int joint : {from.a, from.b}) add_chain(joint, base, -0.5 * direction, row);
}

}  // namespace limbwise::body
