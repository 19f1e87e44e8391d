#include "limbwise/body/forward_kinematics.hpp"

#include <Eigen/Geometry>

#include "limbwise/body/inverse_kinematics.hpp"

namespace limbwise::body {

/// How much of each coordinate's move reaches a joint or a link.
struct Chain {
  alignas(16) std::array<float, kCoordinates> weights{};
  std::uint32_t used = 0;
};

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

/// Turns `frame` about its own axes by the quaternion (1, `half`), normalised.
inline void turn(Eigen::Matrix3d& frame, const Vector3d& half) {
  const double scale = 2 / (1 + half.squaredNorm()), x = half.x(), y = half.y(), z = half.z();
  for (int i = 0; i < 3; ++i) {
    const double a = frame(i, 0), b = frame(i, 1), c = frame(i, 2);
    const double u = b * z - c * y, v = c * x - a * z, w = a * y - b * x;
    frame(i, 0) = a + scale * (u + v * z - w * y);
    frame(i, 1) = b + scale * (v + w * x - u * z);
    frame(i, 2) = c + scale * (w + u * y - v * x);
  }
}

constexpr int kTilt = first_coordinate(0), kYaw = kTilt + 1, kRoll = kTilt + 2;

/// For a sum of joints, each with its weight.
constexpr Chain chain_of(std::initializer_list<std::pair<int, float>> joints) {
  Chain chain;
  const auto add = [&](int first, int count, float weight) {
    for (int i = first; i < first + count; ++i) chain.weights[i] += weight;
  };
  for (auto [joint, weight] : joints) {
    for (int s; (s = kSegmentOf[joint]) > 0; joint = kSegments[s].start.a) {
      if (s < kMovedSegments) add(first_coordinate(s), 2, weight);
    }
    if (joint == kWaist) {
      add(kTilt, 1, weight);
    } else {
      add(kYaw, 2, joint == kLeftHip ? weight : -weight);
    }
    add(0, 3, weight);
  }
  for (int i = 0; i < kCoordinates; ++i) chain.used |= std::uint32_t{chain.weights[i] != 0} << i;
  if (chain.weights[kTilt] != 0) chain.used |= 1 << kRoll;
  return chain;
}

constexpr std::array<Chain, kJoints> kJointChains = [] {
  std::array<Chain, kJoints> chains;
  for (int j = 0; j < kJoints; ++j) chains[j] = chain_of({{j, 1}});
  return chains;
}();

constexpr std::array<Chain, kLinkCount> kLinkChains = [] {
  std::array<Chain, kLinkCount> chains;
  for (int k = 0; k < kLinkCount; ++k) {
    const Point from = kLinks[k].from, to = kLinks[k].to;
    chains[k] = chain_of({{to.a, 0.5}, {to.b, 0.5}, {from.a, -0.5}, {from.b, -0.5}});
  }
  return chains;
}();

/// The joint at the end of the segment that a coordinate swings.
constexpr int end_of(int coordinate) { return kSegments[(coordinate - 4) / 2].end; }

/// For each coordinate, its weight in the chain that ends with each swing.
constexpr std::array<Chain, kCoordinates> kReaches = [] {
  std::array<Chain, kCoordinates> reaches;
  for (int i = 0; i < kCoordinates; ++i) {
    for (int swing = first_coordinate(1); swing < kCoordinates; ++swing) {
      reaches[i].weights[swing] = kJointChains[end_of(swing)].weights[i];
      reaches[i].used |= std::uint32_t{reaches[i].weights[swing] != 0} << swing;
    }
  }
  return reaches;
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
  moves_.topRows<3>().setIdentity();
  const auto move = [&](int segment, int about, int bone, double length) -> Eigen::Vector3f {
    // Of two of the segment's axes, the cross product is the third.
    const double sign = (about + 1) % 3 == bone ? 1 : -1;
    return (sign * length * frames_[segment].col(3 - about - bone)).cast<float>();
  };
  moves_.row(kTilt) = move(0, 0, 1, shape_->bones[0]);
  waist_move_ = move(0, 2, 1, shape_->bones[0]);
  for (int about : {1, 2}) moves_.row(kTilt + about) = move(0, about, 0, 0.5 * shape_->hip_width);
#pragma GCC unroll 16
  for (int s = 0; s < kSegmentCount; ++s) {
    const Segment& segment = kSegments[s];
    const int bone = 3 - kSwingAxes[s][0] - kSwingAxes[s][1];
    const double length = shape_->bones[s] * segment.bone[bone];
    pose_.col(segment.end) = segment.start.in(pose_) + length * frames_[s].col(bone);
    for (int i = 0; i < 2 && s > 0 && s < kMovedSegments; ++i) {
      moves_.row(first_coordinate(s) + i) = move(s, kSwingAxes[s][i], bone, length);
    }
  }
}

Vector3d Posture::position(const BodyPoint& point) const {
  return kSegments[point.segment].start.in(pose_) + frames_[point.segment] * point.offset;
}

void Posture::take(const Step& step) {
#pragma GCC unroll 16
  for (int s = 0; s < kMovedSegments; ++s) {
    const int at = first_coordinate(s);
    Vector3d half = Vector3d::Zero();
    if (s == 0) {
      half = 0.5 * step.segment<3>(at).cast<double>();
    } else {
      for (int i = 0; i < 2; ++i) half[kSwingAxes[s][i]] = 0.5 * step[at + i];
    }
    turn(frames_[s], half);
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

JacobianRow Posture::derivative(const Chain& chain, const Vector3d& direction) const {
  const float x = direction.x(), y = direction.y(), z = direction.z();
  JacobianRow row{.used = chain.used};
  for_each_quad(chain.used, [&](int at) {
    const auto moves = moves_.middleRows<4>(at);
    row.values.segment<4>(at) = (x * moves.col(0) + y * moves.col(1) + z * moves.col(2))
                                    .cwiseProduct(Eigen::Vector4f::MapAligned(&chain.weights[at]));
  });
  if (const float waist = chain.weights[kTilt]; waist != 0) {
    const float roll = waist * (x * waist_move_.x() + y * waist_move_.y() + z * waist_move_.z());
    row.values.segment<4>(kYaw) += roll * Eigen::Vector4f(0, 1, 0, 0);
  }
  return row;
}

JacobianRow Posture::derivative(int joint, const Vector3d& direction) const {
  return derivative(kJointChains[joint], direction);
}

JacobianRow Posture::link_derivative(int link, const Vector3d& direction) const {
  return derivative(kLinkChains[link], direction);
}

JacobianRow Posture::derivative(const BodyPoint& point, const Vector3d& direction) const {
  const Point start = kSegments[point.segment].start;
  JacobianRow row = derivative(chain_of({{start.a, 0.5}, {start.b, 0.5}}), direction);
  add_turn(point.segment, (frames_[point.segment] * point.offset).cross(direction), row);
  return row;
}

void Posture::add_springs(JointSprings& springs, float (&matrix)[kCoordinates][kCoordinates],
                          float (&vector)[kCoordinates]) const {
  using Quad = Eigen::Vector4f;
  const auto stiffness = [&](int joint) { return springs.stiffness.middleCols<3>(3 * joint); };
  for (int s = kSegmentCount - 1; s > 0; --s) {
    stiffness(kSegments[s].start.a) += stiffness(kSegments[s].end);
    springs.forces.col(kSegments[s].start.a) += springs.forces.col(kSegments[s].end);
  }

  // How the springs resist each swing, and then what that does to every coordinate above it.
  constexpr int kPelvic = first_coordinate(1);
  Eigen::Matrix<float, kCoordinates, 3> resistance;
  resistance.topRows<kPelvic>().setZero();
  for (int swing = kPelvic; swing < kCoordinates; ++swing) {
    const Eigen::Vector3f move = moves_.row(swing);
    resistance.row(swing) = Quad(stiffness(end_of(swing)) * move).head<3>();
    vector[swing] += springs.forces.col(end_of(swing)).head<3>().dot(move);
  }
  const auto add_row = [&](int row, const Eigen::Vector3f move, const Chain& reach) {
    for_each_quad(reach.used, [&](int at) {
      Quad::Map(&matrix[row][at]) +=
          (resistance.middleRows<4>(at) * move).cwiseProduct(Quad::MapAligned(&reach.weights[at]));
    });
  };
  for (int i = 0; i < kCoordinates; ++i) add_row(i, moves_.row(i), kReaches[i]);
  add_row(kRoll, waist_move_, kReaches[kTilt]);

  for (const int joint : {kLeftHip, kRightHip, kWaist}) {
    using Pelvic = Eigen::Matrix<float, 8, 1>;  // With padding.
    Eigen::Matrix<float, 8, 3> jacobian =
        Pelvic::Map(kJointChains[joint].weights.data()).asDiagonal() * moves_.topRows<8>();
    if (joint == kWaist) jacobian.row(kRoll) = waist_move_;
    const Eigen::Matrix<float, 8, 3> resisted = jacobian.lazyProduct(stiffness(joint).topRows<3>());
    for (int i = 0; i < kPelvic; ++i) {
      Pelvic::Map(matrix[i]) += resisted.lazyProduct(jacobian.row(i).transpose());
    }
    Pelvic::Map(vector) += jacobian.lazyProduct(springs.forces.col(joint).head<3>());
  }
}

}  // namespace limbwise::body
