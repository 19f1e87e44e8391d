// The formulas of angle_readings.hpp, for one pose or for lanes of them.
#pragma once

#include "body/src/frame_formulas.hpp"
#include "limbwise/body/angle_readings.hpp"

namespace limbwise::body::lanes {
namespace {

constexpr double kTrunkAboveWaist = 2.0 / 3;

/// Seen along the resting limb, the squared cosines from the sagittal plane between which the
/// Cardan orders blend.
struct Blend {
  double frontal_below, sagittal_above;
};
constexpr Blend kUsualBlend{0.25, 0.75};  // From 60 to 30 degrees.
// A thigh rises past the hip by flexing, even with the knees wide: up to 60 degrees outwards.
constexpr Blend kHipBlend{0.04, 0.25};

/// Without the hips, it goes on down as it does from the shoulders to the waist.
template <class T>
Vector<T> measured_trunk(const Joints<T>& joints) {
  const Vector<T> chest = joints.chest();
  return either(chest - joints.pelvis(), (chest - joints.waist) * (1 / kTrunkAboveWaist));
}

template <class T>
T angle_between(const Vector<T>& a, const Vector<T>& b) {
  const T sine = a.cross(b).norm(), cosine = a.dot(b);
  return only_where((sine != 0) | (cosine != 0), degrees(sine, cosine));
}

/// `limb` is forward, outward, and along the limb at rest.
template <class T>
SwingReading<T> read_swing(const Vector<T>& limb, Blend blend) {
  const auto arcsine = [](T value) {
    const T sine = clamped(value, -1, 1);
    return degrees<T>(sine, root((1 - sine) * (1 + sine)));
  };
  // Near the sagittal or frontal plane, that plane's order alone applies.
  const T level = limb.x * limb.x + limb.y * limb.y;
  const T plane = ramp<T>(limb.x * limb.x / level, blend.frontal_below, blend.sagittal_above);
  return {{limb.x, limb.y, limb.z},
          {degrees(limb.x, limb.z), degrees(limb.y, limb.z)},
          {arcsine(limb.x), arcsine(limb.y)},
          select(level > 0, plane, constant<T>(1)),
          ramp<T>(-limb.z, 0.15, 0.75)};
}

/// As `read_swing` takes it, in a frame of the torso.
template <class T>
Vector<T> hanging(const Frame<T>& frame, const Vector<T>& bone, int side) {
  const Vector<T> local = frame.local(bone.unit());
  return {local.z, local.x * outwards(side), -local.y};
}

/// Nearly straight, only the bend about the hip line counts, which gives hyperextension its sign.
/// Well bent, the whole bend counts, however the hip is rotated.
template <class T>
T knee_flexion(const Vector<T>& thigh, const Vector<T>& shank, const Vector<T>& hip_line) {
  const Vector<T> upper = thigh.unit(), lower = shank.unit(), bend = upper.cross(lower);
  const Vector<T> axis = hip_line.unit().across(upper);
  const T whole = bend.norm(), cosine = upper.dot(lower);
  const T signed_share = (1 - ramp<T>(-cosine, -0.966, -0.819)) *  // 15 to 35 degrees
                         ramp(axis.norm(), 0.2, 0.5);
  const T blended = (1 - signed_share) * whole + signed_share * bend.dot(axis.unit());
  return degrees(select(signed_share > 0, blended, whole), cosine);
}

template <class T>
GoniometerReading<T> read_links(const Links<T>& links) {
  const Frame<T> hips = hips_frame(links), chest = chest_frame(links);
  GoniometerReading<T> reading;
  for (int side = 0; side < 2; ++side) {
    reading.hips[side] = read_swing(hanging(hips, links.thigh[side], side), kHipBlend);
    reading.shoulders[side] = read_swing(hanging(chest, links.upper_arm[side], side), kUsualBlend);
    reading.knees[side] = knee_flexion(links.thigh[side], links.shank[side], links.hip_line);
    reading.elbows[side] = angle_between(links.upper_arm[side], links.forearm[side]);
    reading.feet[side] = angle_between(links.shank[side], links.foot[side]);
  }
  const Vector<T> trunk = heading_frame(links).local(links.trunk.unit());
  reading.trunk = read_swing<T>({trunk.z, -trunk.x, trunk.y}, kUsualBlend);
  return reading;
}

}  // namespace
}  // namespace limbwise::body::lanes
