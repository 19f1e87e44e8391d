#include "body/src/angles_kernel.hpp"

#include "body/src/reading_formulas.hpp"

namespace limbwise::body::LIMBWISE_LEVEL {
namespace {

using namespace lanes;
using runtime::kDoubleLanes;
using Vectors = Vector<Doubles>;
using Axes = Frame<Doubles>;
using Twists = Segments<Vectors>;

// The sine of 30 degrees. A hinge that is nearer to straight, or to folded, shows no plane.
constexpr double kLeastBend = 0.5;
// The cosine of 75 degrees. A line that is projected any shorter has no sure direction.
constexpr double kShortestProjection = 0.26;
// The cosine of 135 degrees of elevation. Overhead, an arm's rotation has no one zero.
constexpr double kOverhead = -0.7;

/// A lane for each of `count` records of doubles. Spare lanes repeat the last.
template <class Record>
void gather(const double* rows, int count, Record& record) {
  constexpr int kWidth = sizeof(Record) / sizeof(Doubles);
  const double* row[kDoubleLanes];
  for (int lane = 0; lane < kDoubleLanes; ++lane) {
    row[lane] = rows + runtime::minimum(lane, count - 1) * kWidth;
  }
  for (int i = 0; i < kWidth; ++i) {
    Doubles values{};
    LIMBWISE_UNROLL for (int lane = 0; lane < kDoubleLanes; ++lane) values[lane] = row[lane][i];
    runtime::store(reinterpret_cast<char*>(&record) + i * sizeof values, values);
  }
}

void scatter(const PoseReading<Doubles>& reading, int count, PoseReading<double>* readings) {
  const char* from = reinterpret_cast<const char*>(&reading);
  for (int lane = 0; lane < count; ++lane) {
    char* to = reinterpret_cast<char*>(readings + lane);
    LIMBWISE_UNROLL for (unsigned at = 0; at < sizeof *readings; at += sizeof(double)) {
      __builtin_memcpy(to + at, from + at * kDoubleLanes + lane * sizeof(double), sizeof(double));
    }
  }
}

Links<Doubles> links_between(const Joints<Doubles>& joints) {
  Links<Doubles> links;
  links.hip_line = joints.hip[0] - joints.hip[1];
  links.trunk = measured_trunk(joints);
  links.shoulder_line = joints.shoulder[0] - joints.shoulder[1];
  for (int side = 0; side < 2; ++side) {
    links.upper_arm[side] = joints.elbow[side] - joints.shoulder[side];
    links.forearm[side] = joints.wrist[side] - joints.elbow[side];
    links.thigh[side] = joints.knee[side] - joints.hip[side];
    links.shank[side] = joints.ankle[side] - joints.knee[side];
    links.foot[side] = joints.toe[side] - joints.ankle[side];
  }
  return links;
}

Mask shows_twist(const Vectors& upper, const Vectors& lower, const Vectors& measured) {
  return measured.is_known() | (upper.cross(lower).norm() > kLeastBend);
}

/// Rotation, then obliquity, then tilt, so that the first two rest on the hips alone.
void read_pelvis(const Axes& pelvis, const Vectors& ahead, Mask has_tilt,
                 SegmentReading<Doubles>& out) {
  const Vectors facing = pelvis.left.cross(Vectors::up());
  const Mask faces = facing.norm() > kShortestProjection;
  out.pelvis_obliquity = degrees(pelvis.left.y, facing.norm());
  out.pelvis_tilt = only_where(faces & has_tilt, degrees(-pelvis.forward.y, pelvis.up.y));
  // Feet that point backwards are those of someone who kneels.
  out.pelvis_rotation = only_where(faces & (ahead.dot(facing) > 0),
                                   degrees(ahead.cross(facing).y, ahead.dot(facing)));
}

/// The frontal-plane projection angle, in the vertical plane through both hips.
Doubles knee_valgus(const Vectors& left, const Bones<Doubles>& bones, int side) {
  const Vectors level{left.x, Doubles{}, left.z}, inward = level.unit() * -outwards(side);
  const Vectors thigh = -bones.thigh, shank = -bones.shank;
  const Doubles upper = thigh.dot(inward), lower = shank.dot(inward);
  return only_where((level.norm() > kShortestProjection) & (thigh.y > kShortestProjection) &
                        (shank.y > kShortestProjection),
                    degrees(lower * thigh.y - upper * shank.y, upper * lower + thigh.y * shank.y));
}

void read_leg(const Axes& pelvis, const Bones<Doubles>& bones, const Twists& measured, int side,
              PoseReading<Doubles>& reading) {
  SegmentReading<Doubles>& out = reading.segment;
  const Axes thigh = thigh_frame(bones, pelvis, measured.thigh[side]);
  const Vectors up = pelvis.local(thigh.up);
  const Doubles sagittal = root(up.y * up.y + up.z * up.z);
  const Mask has_tilt = measured.pelvis.is_known(), has_plane = sagittal > kShortestProjection;
  const double inward = -outwards(side);
  out.knee_valgus[side] = knee_valgus(pelvis.left, bones, side);
  out.hip_rotation[side] =
      only_where(has_plane & shows_twist(bones.thigh, bones.shank, measured.thigh[side]),
                 degrees(inward * pelvis.left.dot(thigh.forward), pelvis.left.dot(thigh.left)));
  reading.hip_abduction[side] = out.hip_flexion[side] = constant<Doubles>(kMissing);
  if (!any(has_tilt)) return;
  reading.hip_abduction[side] = only_where(has_tilt, degrees(inward * up.x, sagittal));
  out.hip_flexion[side] = only_where(has_tilt & has_plane, degrees(-up.z, up.y));
}

/// The sum of the first and last angles of Wu et al. (2005), which alone is defined for an arm that
/// hangs: the twist that is left after the least turn from hanging.
Doubles shoulder_rotation(const Axes& chest, const Axes& arm, int side) {
  const Vectors ahead = carried_forward(chest, arm.up);
  return only_where(arm.up.dot(chest.up) > kOverhead,
                    degrees(-outwards(side) * ahead.dot(arm.left), ahead.dot(arm.forward)));
}

Axes chest_or_torso(const Joints<Doubles>& joints, const Links<Doubles>& links) {
  const Axes chest = chest_frame(links);
  const Mask lacks = chest.left.is_missing();
  if (!any(lacks)) return chest;
  const Axes torso = torso_frame(joints);
  return {select(lacks, torso.left, chest.left), select(lacks, torso.up, chest.up),
          select(lacks, torso.forward, chest.forward)};
}

[[gnu::flatten]] void read_lanes(const Joints<Doubles>& joints, const Twists& measured,
                                 const Vectors& ahead, PoseReading<Doubles>& reading) {
  const Links<Doubles> links = links_between(joints);
  reading.clinical = read_links(links);
  const Axes pelvis = pelvis_frame(joints, measured.pelvis);
  const Axes trunk = trunk_frame(joints, measured.trunk), chest = chest_or_torso(joints, links);
  read_pelvis(pelvis, ahead, measured.pelvis.is_known(), reading.segment);
  for (int side = 0; side < 2; ++side) {
    const Bones bones(joints, side);
    read_leg(pelvis, bones, measured, side, reading);
    const Vectors& twist = measured.upper_arm[side];
    reading.segment.shoulder_rotation[side] =
        only_where(shows_twist(bones.upper_arm, bones.forearm, twist),
                   shoulder_rotation(chest, upper_arm_frame(bones, trunk, side, twist), side));
  }
}

}  // namespace

void read_poses(const double* poses, const double* twists, const double* ahead, int count,
                PoseReading<double>* readings) {
  constexpr int kInPose = sizeof(Joints<double>) / sizeof(double);
  constexpr int kInTwists = sizeof(Twists) / sizeof(Doubles);
  double unknown[kInTwists];
  for (double& value : unknown) value = kMissing;
  Twists measured;
  gather(unknown, 1, measured);
  for (int at = 0; at < count; at += kDoubleLanes) {
    const int used = runtime::minimum(count - at, kDoubleLanes);
    Joints<Doubles> joints;
    Vectors progression;
    gather(poses + at * kInPose, used, joints);
    gather(ahead + at * 3, used, progression);
    if (twists) gather(twists + at * kInTwists, used, measured);
    PoseReading<Doubles> reading;
    read_lanes(joints, measured, progression, reading);
    scatter(reading, used, readings + at);
  }
}

}  // namespace limbwise::body::LIMBWISE_LEVEL
