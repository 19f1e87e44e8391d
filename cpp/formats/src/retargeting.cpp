#include "limbwise/formats/retargeting.hpp"

#include <algorithm>
#include <cmath>

#include "formats/src/character.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

using Eigen::Quaterniond;
using Eigen::Vector3d;

constexpr double kShortestLeg = 0.05;  // metres

int thigh_of(int side) { return kLeftUpLeg + side * kLimbBones; }

Vector3d offset_of(const SourceSkeleton& source, int bone) {
  return source[bone] ? source[bone]->offset : Vector3d(kBoneDefinitions[bone].offset.data());
}

/// A leg that was never known is as long as the other.
double leg_length(const SourceSkeleton& source, int side) {
  const int thigh = thigh_of(source[thigh_of(side) + 2] ? side : 1 - side);
  return offset_of(source, thigh + 1).norm() + offset_of(source, thigh + 2).norm();
}

/// The source's bones in the world, in one frame.
struct SourcePose {
  SourcePose(const SourceSkeleton& source, std::size_t frame) {
    for (int bone = 0; bone < kBones; ++bone) {
      const auto& keys = source[bone];
      const bool moves = keys && !keys->translations.empty();
      places[bone] = moves ? keys->translations[frame] : offset_of(source, bone);
      turns[bone] = keys && !keys->rotations.empty()
                        ? Quaterniond(keys->rotations[frame].cast<double>())
                        : Quaterniond::Identity();
      if (const int parent = kBoneDefinitions[bone].parent; parent >= 0) {
        places[bone] = places[parent] + turns[parent] * places[bone];
        turns[bone] = turns[parent] * turns[bone];
      }
    }
  }

  Quaterniond turn_at(double place) const {
    const int bone = static_cast<int>(place);
    return place == bone ? turns[bone] : turns[bone].slerp(place - bone, turns[bone + 1]);
  }
  Vector3d leg(int side) const { return places[thigh_of(side) + 2] - places[thigh_of(side)]; }

  std::array<Vector3d, kBones> places;
  std::array<Quaterniond, kBones> turns;
};

LegShape scaled(const LegShape& leg, double factor) {
  return {factor * leg.thigh, factor * leg.shank,      factor * leg.ankle_height, factor * leg.heel,
          factor * leg.toe,   factor * leg.toe_length, factor * leg.half_width};
}

/// The character's legs at the person's size, each stretched as far as the person's.
std::array<LegTrack, 2> free_legs(const Character& character, double scale, body::Times times,
                                  const SourceSkeleton& source,
                                  std::span<const FootContacts> contacts) {
  std::array<LegTrack, 2> legs;
  std::array<FootTrack, 2> feet;
  const Vector3d to_left_hip = character.bones[0].to_source *
                               (character.hip_joints[0] - character.hip_joints[1]) / (2 * scale);
  std::array<double, 2> stretch;
  for (int side = 0; side < 2; ++side) {
    legs[side].shape = scaled(character.legs[side], 1 / scale);
    stretch[side] = legs[side].shape.length() / leg_length(source, side);
  }
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (std::size_t i = 0; i < times.size(); ++i) {
    checkpoints.step();
    const SourcePose pose(source, i);
    for (int side = 0; side < 2; ++side) {
      const int foot = thigh_of(side) + 2;
      const Vector3d hip = pose.places[kHips] + pose.turns[kHips] * to_left_hip * (side ? -1 : 1);
      legs[side].hips.push_back(hip);
      legs[side].feet.push_back({hip + stretch[side] * pose.leg(side), Quaterniond::Identity()});
      feet[side].poses.push_back({pose.places[foot], pose.turns[foot].normalized()});
      if (source[foot + 1]) feet[side].toes.push_back(pose.places[foot + 1]);
      if (contacts.empty()) continue;
      feet[side].supports.push_back({contacts[i][side], contacts[i][2 + side]});
    }
  }
  double lift = 0;
  for (int side = 0; side < 2; ++side) {
    lift += (legs[side].shape.ankle_height - find_footing(times, feet[side])) / 2;
    legs[side].supports = std::move(feet[side].supports);
  }
  for (int side = 0; side < 2; ++side) {
    for (std::size_t i = 0; i < times.size(); ++i) {
      legs[side].hips[i].y() += lift;
      legs[side].feet[i].ankle.y() += lift;
      legs[side].feet[i].turn = feet[side].poses[i].turn;
    }
  }
  return legs;
}

/// Gives `pose` the turns with which the leg reaches its foot.
void solve_leg(const LegTrack& leg, std::size_t frame, int side, SourcePose& pose) {
  Quaterniond* const turns = &pose.turns[thigh_of(side)];
  const auto& [ankle, foot] = leg.feet[frame];
  const Vector3d way = ankle - leg.hips[frame];
  const Quaterniond swing = turn_between(pose.leg(side).normalized(), way.normalized());
  const auto [thigh, shank] = reach(leg.shape, way, swing * (turns[0] * Vector3d::UnitX()));
  turns[0] = thigh;
  turns[1] = shank;
  turns[2] = foot;
  turns[3] = foot * Eigen::AngleAxisd(-leg.toe_bends[frame], Vector3d::UnitX());
}

/// A bone's turn from rest and its place, in the world.
struct Moved {
  Quaterniond turn;
  Vector3d place;
};

/// Turns keys in the world into keys in the axes of a bone's parent node.
class KeyWriter {
 public:
  KeyWriter(const DrivenBone& bone, std::size_t frames)
      : bone_(bone), slides_(bone.parent < 0 || bone.carrier != bone.parent) {
    // Divided by the signed scale, since a mirror reverses a turn about the mirrored axis.
    axes_ = bone.into_parent.linear() / std::cbrt(bone.into_parent.linear().determinant());
    keys.node = bone.node;
    keys.rotations.reserve(frames);
    if (slides_) keys.translations.reserve(frames);
  }

  void add(Moved moved, std::span<const DrivenBone> bones, std::span<const Moved> all) {
    if (bone_.carrier >= 0) {
      const Quaterniond back = all[bone_.carrier].turn.conjugate();
      moved.turn = back * moved.turn;
      moved.place = bones[bone_.carrier].place + back * (moved.place - all[bone_.carrier].place);
    }
    moved.turn.vec() = axes_ * moved.turn.vec();
    const Quaternion key = (moved.turn * bone_.rotation).normalized().coeffs().cast<float>();
    const bool flips = !keys.rotations.empty() && key.dot(keys.rotations.back()) < 0;
    keys.rotations.push_back(flips ? Quaternion(-key) : key);
    if (slides_) keys.translations.push_back((bone_.into_parent * moved.place).cast<float>());
  }

  NodeKeys keys;

 private:
  const DrivenBone& bone_;
  bool slides_;
  Eigen::Matrix3d axes_;
};

}  // namespace

Retargeter::Retargeter(std::span<const SceneNode> nodes, const Humanoid& humanoid)
    : character_(std::make_shared<const Character>(nodes, humanoid)) {}

std::size_t Retargeter::bone_count() const { return character_->bones.size(); }

std::vector<NodeKeys> Retargeter::keys(body::Times times, const SourceSkeleton& source,
                                       std::span<const FootContacts> contacts) const {
  body::check_times(times);
  const auto fits = [&](auto values) { return values.empty() || values.size() == times.size(); };
  require(fits(contacts), "each time needs one row of contacts");
  for (const auto& bone : source) {
    require(!bone || (fits(bone->translations) && fits(bone->rotations)), "each time needs a key");
  }
  require(std::min(leg_length(source, 0), leg_length(source, 1)) > kShortestLeg,
          "the motion's legs have next to no length");

  const Character& character = *character_;
  const auto& [left, right] = character.legs;
  const double scale =
      (left.length() + right.length()) / (leg_length(source, 0) + leg_length(source, 1));
  std::array<LegTrack, 2> legs = free_legs(character, scale, times, source, contacts);
  lock_feet(times, legs);

  const std::vector<DrivenBone>& bones = character.bones;
  std::vector<KeyWriter> writers;
  for (const DrivenBone& bone : bones) writers.emplace_back(bone, times.size());
  std::vector<Moved> moved(bones.size());
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    checkpoints.step();
    SourcePose pose(source, frame);
    for (int side = 0; side < 2; ++side) solve_leg(legs[side], frame, side, pose);
    const Vector3d left_hip = scale * legs[0].hips[frame] + character.floor * Vector3d::UnitY();
    for (std::size_t i = 0; i < bones.size(); ++i) {
      const auto [place, parent] = std::pair(bones[i].place, bones[i].parent);
      moved[i].turn = (pose.turn_at(bones[i].source) * bones[i].to_source).normalized();
      moved[i].place =
          parent < 0 ? left_hip + moved[i].turn * (place - character.hip_joints[0])
                     : moved[parent].place + moved[parent].turn * (place - bones[parent].place);
    }
    for (std::size_t i = 0; i < bones.size(); ++i) writers[i].add(moved[i], bones, moved);
  }
  std::vector<NodeKeys> keys;
  for (KeyWriter& writer : writers) keys.push_back(std::move(writer.keys));
  return keys;
}

}  // namespace limbwise::formats
