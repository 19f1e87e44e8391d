#include "formats/src/character.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/body/inverse_kinematics.hpp"
#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::formats {
namespace {

using body::Segment;
using Eigen::Affine3d;
using Eigen::AngleAxisd;
using Eigen::Quaterniond;
using Eigen::Vector3d;

constexpr double kMostShear = 0.02;
// Shares of a leg's length: the shortest bone, a foot without toes, and the highest ankle.
constexpr double kShortestBone = 0.02, kUsualFoot = 0.2, kHighestAnkleShare = 0.5;
constexpr double kUsualLeg = 0.83;  // metres
// Shares of the way from the ankle forward to the toe joint.
constexpr double kHeelBehind = 0.35, kToeLength = 0.5, kHalfWidth = 0.3;

std::vector<Affine3d> in_world(std::span<const SceneNode> nodes) {
  std::vector<Affine3d> world;
  for (const SceneNode& node : nodes) {
    require(node.parent >= -1 && node.parent < std::ssize(world), "parents must come first");
    if (!(std::abs(node.rotation.norm() - 1) < 1e-3))
      throw InputError("the rotation of " + node.name + " is no unit quaternion");
    Affine3d own = Affine3d::Identity();
    own.translate(node.translation).rotate(node.rotation).scale(node.scale);
    world.push_back(node.parent < 0 ? own : world[node.parent] * own);
  }
  return world;
}

/// The joints of the limbs. The others, and toes that have no bone, are missing.
body::Pose rest_pose(std::span<const Affine3d> world, const Humanoid& humanoid) {
  body::Pose pose = body::Pose::Constant(NAN);
  const auto place = [&](int joint, int node) {
    require(node >= 0 && node < std::ssize(world), "a limb's bone is not among the nodes");
    pose.col(joint) = world[node].translation();
    require(pose.col(joint).norm() < 1e9, "its bones are too far from the origin");
  };
  for (int side = 0; side < 2; ++side) {
    for (int i = 0; i < 3; ++i) {
      place(body::kLeftShoulder + 2 * i + side, humanoid.arms[side][i + 1]);
      place(body::kLeftHip + 2 * i + side, humanoid.legs[side][i]);
    }
    if (humanoid.legs[side][3] >= 0) place(body::kLeftToe + side, humanoid.legs[side][3]);
  }
  return pose;
}

double length_of(const body::Pose& pose, int link) { return body::kLinks[link].in(pose).norm(); }

double leg_length(const body::Pose& pose) {
  return length_of(pose, body::kLeftThigh) + length_of(pose, body::kLeftShank);
}

Quaterniond heading(const Vector3d& forward) {
  return Quaterniond(AngleAxisd(std::atan2(forward.x(), forward.z()), Vector3d::UnitY()));
}

/// The way that it faces. Throws if it is no standing body.
Quaterniond facing_of(const body::Pose& pose) {
  for (int link = body::kHipLine; link <= body::kRightShank; ++link) {
    require(length_of(pose, link) > kShortestBone * leg_length(pose) + 1e-9,
            "two joints of its limbs are in one place, so its bones form no body");
  }
  const auto is_upright = [](const Vector3d& way) { return way.normalized().y() > 0.7; };
  const Vector3d pelvis = body::kPelvis.in(pose);
  require(is_upright(body::kChest.in(pose) - pelvis) &&
              is_upright(pelvis - body::Point(body::kLeftAnkle, body::kRightAnkle).in(pose)),
          "it does not stand upright along +Y; export it in its rest pose, with Y up");
  const Vector3d forward = body::kLinks[body::kHipLine].in(pose).cross(Vector3d::UnitY());
  const Vector3d feet =
      body::kLinks[body::kLeftFoot].in(pose) + body::kLinks[body::kRightFoot].in(pose);
  require(!(feet.dot(forward.normalized()) < -kShortestBone * leg_length(pose)),
          "its left bones are on its right: it is mirrored, or their names are exchanged");
  return heading(forward);
}

/// Characters mostly stand on 0. Any other has its sole where a person's would be.
double floor_under(const body::Pose& pose) {
  const double leg = leg_length(pose);
  const double ankle = std::min(pose(1, body::kLeftAnkle), pose(1, body::kRightAnkle));
  const double toe = std::fmin(pose(1, body::kLeftToe), pose(1, body::kRightToe));
  const bool fits = ankle > 0 && ankle < kHighestAnkleShare * leg && !(std::abs(toe) > 0.15 * leg);
  if (fits) return 0;
  return std::fmin(ankle - body::kAnkleHeight / kUsualLeg * leg,
                   toe - body::kToeHeight / kUsualLeg * leg);
}

double distance_to_bone(const Vector3d& point, const Vector3d& start, const Vector3d& end) {
  const Vector3d bone = end - start;
  const double along = (point - start).dot(bone) / (bone.squaredNorm() + 1e-30);
  return (start + std::clamp(along, 0.0, 1.0) * bone - point).norm();
}

class BoneList {
 public:
  BoneList(std::span<const SceneNode> nodes, std::span<const Affine3d> world)
      : nodes_(nodes), world_(world), bone_at_(nodes.size(), -1) {}

  /// Returns its place in the list, or `parent` for no node. `rest` is its turn from the T.
  int add(int node, int parent, double source, const Quaterniond& rest) {
    if (node == -1 && parent >= 0) return parent;
    require(node >= 0 && node < std::ssize(nodes_), "a bone is not among the nodes");
    const SceneNode& own = nodes_[node];
    if (bone_at_[node] >= 0) throw InputError(own.name + " stands for two parts of the body");
    const Affine3d above = own.parent < 0 ? Affine3d::Identity() : world_[own.parent];
    const Eigen::Matrix3d squares = above.linear().transpose() * above.linear();
    if (!((squares * (3 / squares.trace()) - Eigen::Matrix3d::Identity()).norm() < kMostShear)) {
      throw InputError("the scale above " + own.name + " is zero or differs between the axes, so" +
                       " the bone cannot turn; apply the scale before you export");
    }
    const Vector3d place = world_[node].translation();
    require(place.norm() < 1e9, "its bones are too far from the origin");
    bones_.push_back(
        {node, parent, -1, source, rest.conjugate(), place, own.rotation, above.inverse()});
    ends_.push_back(place);
    if (parent >= 0 && ends_[parent] == bones_[parent].place) ends_[parent] = place;
    return bone_at_[node] = static_cast<int>(bones_.size()) - 1;
  }

  /// For a hand or a head, which has no bone beyond it to show where it ends.
  void extend(int bone, const Vector3d& way) { ends_[bone] = bones_[bone].place + way; }

  void attach(std::span<const int> loose) {
    const int count = static_cast<int>(bones_.size());
    for (const int node : loose) {
      require(node >= 0 && node < std::ssize(nodes_), "a bone is not among the nodes");
      const auto distance = [&](int bone) {
        return distance_to_bone(world_[node].translation(), bones_[bone].place, ends_[bone]);
      };
      int nearest = 0;
      for (int bone = 1; bone < count; ++bone) {
        if (distance(bone) < distance(nearest)) nearest = bone;
      }
      add(node, nearest, bones_[nearest].source, bones_[nearest].to_source.conjugate());
    }
  }

  std::vector<DrivenBone> finish() {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      const int carrier = nodes_[node].parent < 0 ? -1 : bone_at_[nodes_[node].parent];
      (bone_at_[node] < 0 ? bone_at_[node] : bones_[bone_at_[node]].carrier) = carrier;
    }
    return std::move(bones_);
  }

 private:
  std::span<const SceneNode> nodes_;
  std::span<const Affine3d> world_;
  std::vector<int> bone_at_;
  std::vector<DrivenBone> bones_;
  std::vector<Vector3d> ends_;
};

}  // namespace

Character::Character(std::span<const SceneNode> nodes, const Humanoid& humanoid) {
  const std::vector<Affine3d> world = in_world(nodes);
  const body::Pose pose = rest_pose(world, humanoid);
  const Quaterniond facing = facing_of(pose);
  const body::Frames frames = body::segment_frames(pose);
  const auto frame = [&](int segment) { return Quaterniond(frames[segment]).normalized(); };
  floor = floor_under(pose);

  // The back, the head and the feet keep the shape that they were modelled in.
  BoneList list(nodes, world);
  const int hips = list.add(humanoid.hips, -1, kHips, facing);
  int chest = hips;
  for (std::size_t i = 0; i < humanoid.spine.size(); ++i) {
    const double source = static_cast<double>(kSpine2 * (i + 1)) / humanoid.spine.size();
    chest = list.add(humanoid.spine[i], chest, source, facing);
  }
  int head = chest;
  for (const int node : humanoid.neck) head = list.add(node, head, kNeckBone, facing);
  head = list.add(humanoid.head, head, kNeckBone + 1, facing);
  if (head != chest) list.extend(head, 0.25 * leg_length(pose) * Vector3d::UnitY());

  for (int side = 0; side < 2; ++side) {
    const auto [collar, arm, forearm, hand] = humanoid.arms[side];
    const int first = kLeftCollar + side * kLimbBones;
    // The model's arms hang down, where the source's are held out.
    const Quaterniond lowered(AngleAxisd((side ? 90 : -90) / body::kDegrees, Vector3d::UnitZ()));
    const Quaterniond lower_rest = frame(Segment::kLeftForearm + side) * lowered;
    int bone = list.add(collar, chest, first, facing);
    bone = list.add(arm, bone, first + 1, frame(Segment::kLeftUpperArm + side) * lowered);
    bone = list.add(forearm, bone, first + 2, lower_rest);
    bone = list.add(hand, bone, first + 3, lower_rest);
    list.extend(bone, 0.7 * body::kLinks[body::kLeftForearm + side].in(pose));
  }
  for (int side = 0; side < 2; ++side) {
    const auto [thigh, shank, foot, toes] = humanoid.legs[side];
    const int first = kLeftUpLeg + side * kLimbBones;
    const double height = pose(1, body::kLeftAnkle + side) - floor;
    Vector3d way = body::kLinks[body::kLeftFoot + side].in(pose);
    if (!(std::hypot(way.x(), way.z()) > kShortestBone * leg_length(pose))) {
      way = facing * Vector3d(0, -height, kUsualFoot * leg_length(pose));
    }
    const double ahead = std::hypot(way.x(), way.z());
    hip_joints[side] = pose.col(body::kLeftHip + side);
    legs[side] = {length_of(pose, body::kLeftThigh + side),
                  length_of(pose, body::kLeftShank + side),
                  height,
                  {0, -height, -kHeelBehind * ahead},
                  {0, way.y(), ahead},
                  kToeLength * ahead,
                  kHalfWidth * ahead};
    int bone = list.add(thigh, hips, first, frame(Segment::kLeftThigh + side));
    bone = list.add(shank, bone, first + 1, frame(Segment::kLeftShank + side));
    bone = list.add(foot, bone, first + 2, heading(way));
    list.add(toes, bone, first + 3, heading(way));
  }
  list.attach(humanoid.loose);
  bones = list.finish();
}

}  // namespace limbwise::formats
