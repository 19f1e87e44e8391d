// The formulas of inverse_kinematics.hpp, for one pose or for lanes of them. Side 0 is left.
#pragma once

#include "body/src/lane_geometry.hpp"

namespace limbwise::body::lanes {
namespace {

/// In memory, a `Pose`.
template <class T>
struct Joints {
  Vector<T> shoulder[2], elbow[2], wrist[2], hip[2], knee[2], ankle[2], toe[2];
  Vector<T> waist, neck, head, head_top;

  Vector<T> pelvis() const { return (hip[0] + hip[1]) * 0.5; }
  Vector<T> chest() const { return (shoulder[0] + shoulder[1]) * 0.5; }
  Vector<T> neck_or_chest() const { return either(neck, chest()); }
};

/// In memory, the first of `LinkVectors`.
template <class T>
struct Links {
  Vector<T> hip_line, trunk, shoulder_line;
  Vector<T> upper_arm[2], forearm[2], thigh[2], shank[2], foot[2];
};

/// In memory, `Frames` or `Twists`.
template <class Value>
struct Segments {
  Value pelvis, trunk, girdle[2], upper_arm[2], forearm[2], thigh[2], shank[2], foot[2], neck, head;
};

constexpr double kShortest = 1e-6;
// Some rigs have their waist so near the pelvis that it shows no direction.
constexpr double kShortestBack = 0.04;
// Chords of the bends, 10 and 30 degrees, between which a hinge comes to fix the twist above it.
constexpr double kBarelyBent = 0.174, kWellBent = 0.518;

constexpr double outwards(int side) { return side ? -1 : 1; }

/// NaN where `vector` is unknown or too short to have a direction.
template <class T>
Vector<T> direction(const Vector<T>& vector, double shortest = kShortest) {
  const T length = vector.norm();
  return vector * only_where<T>(length > shortest, 1 / length);
}

/// `preferred`, or where that is unknown, some direction square to `axis`.
template <class T>
Vector<T> or_any_across(const Vector<T>& preferred, const Vector<T>& axis) {
  if (!any(preferred.is_missing())) return preferred;
  const Vector<T> level{-axis.y, axis.x, T{}}, upright{T{}, -axis.z, axis.y};
  return either(preferred, select(level.norm() > 1e-12, level, upright).unit());
}

template <class T>
Vector<T> parallel_transport(const Vector<T>& side, const Vector<T>& from, const Vector<T>& to) {
  const T nearness = 1 + from.dot(to);
  return select(nearness > 1e-9, side - (from + to) * (side.dot(to) / nearness), side);
}

/// `up` is a unit vector. Z is as near to `forward` as that allows.
template <class T>
Frame<T> upright_frame(const Vector<T>& up, const Vector<T>& forward) {
  const Vector<T> left = or_any_across(direction(up.cross(forward)), up);
  return {left, up, left.cross(up)};
}

/// The parent's forward, carried along as a bone swings from its Y to `up`.
template <class T>
Vector<T> carried_forward(const Frame<T>& parent, const Vector<T>& up) {
  return parallel_transport(parent.forward, parent.up, up);
}

/// The front of the upper bone at a hinge of these unit vectors. `sign` is 1 if it bends that way.
template <class T>
Vector<T> front_by_hinge(const Vector<T>& upper, const Vector<T>& lower, double sign,
                         const Vector<T>& usual) {
  const Vector<T> front = direction(lower.across(upper)) * sign;
  const T agreement = front.dot(usual);
  const T overstretch = sign < 0 ? 0.65 * select(agreement < 0, agreement, T{}) : T{};  // A knee's.
  const T share = ramp<T>((lower - upper).norm() * (1 + overstretch), kBarelyBent, kWellBent);
  return either(front * share + usual * (1 - share), either(front, usual));
}

/// Turns a frame about its axis `kept`, so that its axis `given` is where it was measured, if it
/// was. `sign` is 1 if `given` follows `kept` in the order of X, Y and Z.
template <class T>
void twist(const Vector<T>& measured, const Vector<T>& kept, Vector<T>& given, Vector<T>& third,
           double sign) {
  if (!any(measured.is_known())) return;
  const Vector<T> reference = direction(measured.across(kept));
  given = either(reference, given);
  third = either(kept.cross(reference) * sign, third);
}

template <class T>
Frame<T> twisted_about_left(Frame<T> frame, const Vector<T>& measured_up) {
  twist(measured_up, frame.left, frame.up, frame.forward, 1);
  return frame;
}

template <class T>
Frame<T> twisted_about_up(Frame<T> frame, const Vector<T>& measured_left) {
  twist(measured_left, frame.up, frame.left, frame.forward, -1);
  return frame;
}

template <class T>
Frame<T> pelvis_frame(const Joints<T>& joints, const Vector<T>& measured) {
  const Vector<T> pelvis = joints.pelvis(), hips = direction(joints.hip[0] - joints.hip[1]);
  Vector<T> up = direction((joints.waist - pelvis).across(hips), kShortestBack);
  if (any(up.is_missing())) {
    const Vector<T> spine = direction(joints.neck_or_chest() - pelvis);
    up = either(up, either(direction(spine.across(hips)), direction(Vector<T>::up().across(hips))));
  }
  return twisted_about_left(upright_frame(or_any_across(up, hips), hips.cross(up)), measured);
}

template <class T>
Frame<T> trunk_frame(const Joints<T>& joints, const Vector<T>& measured) {
  const Vector<T> neck = joints.neck_or_chest();
  const Vector<T> up = either(direction(neck - joints.waist), direction(neck - joints.pelvis()));
  const Vector<T> left = either(direction(joints.shoulder[0] - joints.shoulder[1]),
                                direction(joints.hip[0] - joints.hip[1]));
  return twisted_about_up(upright_frame(up, left.cross(up)), measured);
}

/// The least turn from its parent: for the neck, the head and a forearm.
template <class T>
Frame<T> carried_frame(const Frame<T>& parent, const Vector<T>& up, const Vector<T>& measured) {
  return twisted_about_up(upright_frame(up, carried_forward(parent, up)), measured);
}

template <class T>
Frame<T> girdle_frame(const Joints<T>& joints, const Frame<T>& trunk, int side,
                      const Vector<T>& measured) {
  const Vector<T> x = direction(joints.shoulder[side] - joints.neck_or_chest()) * outwards(side);
  const Vector<T> y = parallel_transport(trunk.up, trunk.left, x);
  return twisted_about_left<T>({x, y, x.cross(y)}, measured);
}

/// The directions of one side's bones, away from the trunk.
template <class T>
struct Bones {
  Bones(const Joints<T>& joints, int side)
      : upper_arm(direction(joints.elbow[side] - joints.shoulder[side])),
        forearm(direction(joints.wrist[side] - joints.elbow[side])),
        thigh(direction(joints.knee[side] - joints.hip[side])),
        shank(direction(joints.ankle[side] - joints.knee[side])),
        foot(direction(joints.toe[side] - joints.ankle[side])) {}

  Vector<T> upper_arm, forearm, thigh, shank, foot;
};

template <class T>
Frame<T> upper_arm_frame(const Bones<T>& bones, const Frame<T>& trunk, int side,
                         const Vector<T>& measured) {
  // From a T, since an arm that is carried up from hanging has no one front overhead.
  const Vector<T> usual =
      parallel_transport(trunk.forward, trunk.left * outwards(side), bones.upper_arm);
  const Vector<T> front = front_by_hinge(bones.upper_arm, bones.forearm, 1, usual);
  return twisted_about_up(upright_frame(-bones.upper_arm, front), measured);
}

template <class T>
Frame<T> thigh_frame(const Bones<T>& bones, const Frame<T>& pelvis, const Vector<T>& measured) {
  const Vector<T> by_pelvis = carried_forward(pelvis, -bones.thigh);
  const Vector<T> by_foot =
      parallel_transport(bones.foot.across(bones.shank), bones.shank, bones.thigh);
  const Vector<T> usual = direction(either(by_pelvis * 0.3 + by_foot, either(by_pelvis, by_foot)));
  const Vector<T> front = front_by_hinge(bones.thigh, bones.shank, -1, usual);
  return twisted_about_up(upright_frame(-bones.thigh, front), measured);
}

template <class T>
Frame<T> shank_frame(const Bones<T>& bones, const Frame<T>& thigh, const Vector<T>& measured) {
  const Vector<T> front = either(carried_forward(thigh, -bones.shank), bones.foot);
  return twisted_about_up(upright_frame(-bones.shank, front), measured);
}

template <class T>
Frame<T> foot_frame(const Bones<T>& bones, const Frame<T>& shank, const Vector<T>& measured) {
  const Vector<T> left = parallel_transport(shank.left, shank.forward, bones.foot);
  Frame<T> foot{left, bones.foot.cross(left), bones.foot};
  twist(measured, foot.forward, foot.left, foot.up, 1);
  return foot;
}

template <class T>
Frame<T> hips_frame(const Links<T>& links) {
  const Vector<T> forward = links.hip_line.cross(links.trunk).unit();
  const Vector<T> up = forward.cross(links.hip_line.unit());
  return {up.cross(forward), up, forward};
}

template <class T>
Frame<T> chest_frame(const Links<T>& links) {
  const Vector<T> forward = links.shoulder_line.cross(links.trunk).unit(), up = links.trunk.unit();
  return {up.cross(forward), up, forward};
}

template <class T>
Frame<T> heading_frame(const Links<T>& links) {
  const Vector<T> left = (links.hip_line.unit() * 2 + links.shoulder_line.unit()).unit();
  const Vector<T> forward = left.cross(links.trunk.unit()), up = Vector<T>::up();
  // On one side, the hips point up and it is the chest that shows the heading.
  const T raised = left.y * left.y;
  const Vector<T> level =
      (Vector<T>{left.x, T{}, left.z} + up.cross(forward) * (raised * raised)).unit();
  return {level, up, level.cross(up)};
}

template <class T>
Frame<T> torso_frame(const Joints<T>& joints) {
  const Vector<T> pelvis = either(joints.pelvis(), either(joints.hip[0], joints.hip[1]));
  const Vector<T> up = either(direction(joints.chest() - pelvis), Vector<T>::up());
  const Vector<T> hips = joints.hip[0] - joints.hip[1];
  const Vector<T> shoulders = joints.shoulder[0] - joints.shoulder[1];
  const Vector<T> forward = direction(either(hips + shoulders, either(hips, shoulders)).cross(up));
  return {up.cross(forward), up, forward};
}

}  // namespace
}  // namespace limbwise::body::lanes
