#include "limbwise/lift/support.hpp"

#include <Eigen/LU>

#include "capture/src/lift/stances.hpp"
#include "limbwise/body/flight.hpp"
#include "limbwise/lift/ground.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using body::Pose;
using Eigen::Vector3d;

/// Of a planted ankle, and a planted toe.
constexpr std::array<double, 2> kPlantedHeights = {body::kAnkleHeight, body::kToeHeight};
// A sole this many metres from every known surface, and this many more for each second since the
// last stance, is on a new one.
constexpr double kLowestStair = 0.12, kDriftRate = 0.1;
constexpr double kBriefestFloor =
    0.4;  // Seconds. A lower surface that is touched for less is noise.
constexpr double kFloorTimeConstant = 0.12;
constexpr double kDeepest = 0.03;  // Metres under the floor, past which the floor must be wrong.
// A shift along the line of sight shows less than one across it, by this many metres over the
// distance.
constexpr double kBodyRadius = 0.8;
constexpr double kMostShift = 0.2;  // Of the distance from the camera.
// Metres by which a planted joint may lie above or below its usual height, since soles differ, and
// a straight knee must bend by 10 degrees to take up only 3 mm.
constexpr double kHeightSlack = 0.012;
constexpr double kTrusted = 0.5;
constexpr double kTouching = 0.1;  // Metres. The network cannot tell a smaller clearance from none.
constexpr std::uint32_t kFeet = 15u << kFirstFootJoint, kAllJoints = (1u << body::kJoints) - 1;

struct SupportedClip {
  body::Times times;
  std::span<const Pose> poses;
  Vector3d up;

  double sole(const Stance& stance, int end, std::size_t t) const {
    return up.dot(poses[t].col(stance.joint(end))) - kPlantedHeights[end];
  }
  /// The mean over the stance's frames from `from` to `to` seconds.
  double sole(const Stance& stance, double from, double to) const {
    double sum = 0, count = 0;
    for (int end = 0; end < 2; ++end) {
      for (const std::size_t t : stance.frames[end]) {
        if (times[t] >= from && times[t] <= to) sum += sole(stance, end, t), ++count;
      }
    }
    return sum / count;
  }
};

/// Each stance's height above the floor, which is the lowest surface. Only a foot that is
/// well seen can show that it is on another.
std::vector<double> surfaces_of(const SupportedClip& clip, std::span<const Stance> stances) {
  constexpr double kEdge = 0.3;  // Seconds at either end of a stance that give its level there.
  struct Surface {
    double height, seconds;
  };
  std::vector<Surface> surfaces;
  std::vector<double> heights;
  double drift = 0, latest = -INFINITY;
  for (const Stance& stance : stances) {
    heights.push_back(NAN);
    if (stance.trust < kTrusted) continue;
    const double start = clip.times[stance.first], end = clip.times[stance.last];
    const double level = clip.sole(stance, start, start + kEdge) - drift;
    const auto distance = [&](const Surface& surface) { return std::abs(surface.height - level); };
    auto surface = std::ranges::min_element(surfaces, {}, distance);
    const double reach = kLowestStair + kDriftRate * std::max(start - latest, 0.0);
    if (surface == surfaces.end() || distance(*surface) > reach) {
      surface = surfaces.insert(surfaces.end(), {level, 0});
    }
    surface->seconds += end - start;
    heights.back() = surface->height;
    if (end < latest) continue;
    drift = clip.sole(stance, end - kEdge, end) - surface->height;
    latest = end;
  }
  double floor = INFINITY, longest = 0;
  for (const Surface& surface : surfaces) longest = std::max(longest, surface.seconds);
  for (const Surface& surface : surfaces) {
    if (surface.seconds >= std::min(longest, kBriefestFloor))
      floor = std::min(floor, surface.height);
  }
  for (double& height : heights) height = height > floor ? height - floor : 0;
  return heights;
}

/// Measurements of the floor's height under the person, each of a frame's duration.
struct FloorSamples {
  std::vector<double> sums, weights;

  void add(body::Times times, std::size_t t, double height, double share = 1) {
    const double weight = share * std::min(body::frame_span(times, t, 0.1), 0.1);
    sums[t] += weight * height, weights[t] += weight;
  }

  /// Minimises Σ weight (f - height)² + τ² Σ Δf² / Δt, which is straight between samples.
  std::vector<double> smoothed(body::Times times) const {
    std::vector<double> values = sums, carry(times.size());
    double precision = 0;
    for (std::size_t t = 0; t < times.size(); ++t) {
      precision += weights[t];
      const bool is_last = t + 1 == times.size();
      const double link =
          is_last ? 0 : kFloorTimeConstant * kFloorTimeConstant / (times[t + 1] - times[t]);
      values[t] /= precision + link;
      carry[t] = link / (precision + link);
      precision *= carry[t];
      if (!is_last) values[t + 1] += link * values[t];
    }
    for (std::size_t t = times.size() - 1; t-- > 0;) values[t] += carry[t] * values[t + 1];
    return values;
  }
};

/// A bit for each joint that has at least this status.
std::uint32_t joints_with(const Statuses& statuses, Status least) {
  std::uint32_t joints = 0;
  for (int j = 0; j < body::kJoints; ++j) joints |= (statuses[j] >= least) << j;
  return joints;
}

/// Of the joints that have a bit in `joints`, the first that a rising floor would touch.
struct LowestPart {
  double height = INFINITY;
  int joint = 0;

  LowestPart(const Pose& pose, std::uint32_t joints, const Vector3d& up) {
    for (int j = 0; j < body::kJoints; ++j) {
      const double touch = up.dot(pose.col(j)) - kClearances[j];
      if (joints >> j & 1 && touch < height) height = touch, joint = j;
    }
  }
};

/// Hands, knees or a back that stay under a stance's floor show that it is misjudged. If they are
/// far under, the foot is on something, and its surface is raised. Otherwise the floor is tilted.
void rest_on_other_parts(SupportedClip& clip, std::span<const Stance> stances,
                         std::span<const Statuses> statuses, std::span<double> surfaces) {
  constexpr double kShortestLever = 0.5;  // Metres. A nearer part says less than half of a tilt.
  constexpr double kWorstTilt = 0.06;     // Radians.
  Eigen::Matrix3d levers = 1e-9 * Eigen::Matrix3d::Identity();
  Vector3d moments = Vector3d::Zero();
  for (std::size_t s = 0; s < stances.size(); ++s) {
    const Stance& stance = stances[s];
    std::vector<double> depths;
    Vector3d lever = Vector3d::Zero();
    for (int end = 0; end < 2; ++end) {
      for (const std::size_t t : stance.frames[end]) {
        const Pose& pose = clip.poses[t];
        const LowestPart part(pose, joints_with(statuses[t], Status::kSeen) & ~kFeet, clip.up);
        depths.push_back(std::max(clip.sole(stance, end, t) - surfaces[s] - part.height, 0.0));
        lever += pose.col(part.joint) - pose.col(stance.joint(end));
      }
    }
    const double depth = median(depths), weight = depths.size();
    lever = (lever - lever.dot(clip.up) * clip.up) / weight;
    levers.diagonal().array() += weight * kShortestLever * kShortestLever;
    if (depth > kLowestStair + kWorstTilt * lever.norm()) {
      surfaces[s] += depth;
    } else if (depth > 0) {
      levers += weight * lever * lever.transpose();
      moments += weight * depth * lever;
    }
  }
  clip.up = (clip.up + levers.inverse() * moments).normalized();
}

/// How high the network believes the body's lowest part is above the floor.
double believed_clearance(const Pose& pose, const Estimate& estimate, const Vector3d& up) {
  const double floor = up.dot(body::kPelvis.in(pose)) - estimate.pelvis_height;
  return LowestPart(pose, kAllJoints, up).height - floor;
}

/// The clearance of someone who hangs or sits with no part on the floor, or else 0.
double lasting_clearance(std::span<const body::Run> runs, std::span<const Estimate> estimates,
                         std::span<const Pose> poses, const Vector3d& up) {
  std::vector<double> clearances;
  for (const body::Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; t += 1 + run.size() / 1000) {
      clearances.push_back(believed_clearance(poses[t], estimates[t], up));
    }
  }
  const double least = quantile(clearances, 0.1);
  return least > kTouching ? least : 0;
}

/// From 0 to 1, by how fast the feet pass each other. A runner's flights are too brief for an arc.
double running(body::Times times, std::span<const Pose> poses, std::size_t t) {
  constexpr double kStride = 0.5, kBriskWalk = 3, kJog = 3.8;  // Seconds; metres a second.
  const auto apart = [&](std::size_t i) -> Vector3d {
    return poses[i].col(body::kLeftAnkle) - poses[i].col(body::kRightAnkle);
  };
  double metres = 0, seconds = 1e-9;
  std::size_t i = std::ranges::lower_bound(times, times[t] - kStride) - times.begin();
  for (; i + 1 < times.size() && times[i] < times[t] + kStride; ++i) {
    metres += (apart(i + 1) - apart(i)).norm(), seconds += times[i + 1] - times[i];
  }
  return std::clamp((metres / seconds - kBriskWalk) / (kJog - kBriskWalk), 0.0, 1.0);
}

/// A foot's vector, turned up or down until its toe is `drop` below its ankle.
Vector3d pitched(const Vector3d& foot, double length, double drop, const Vector3d& up) {
  drop = std::clamp(drop, -length, length);
  const Vector3d ahead = (foot - foot.dot(up) * up).normalized();
  return std::sqrt(length * length - drop * drop) * ahead - drop * up;
}

/// Where a stance's ankle and toe stand on the one floor, a foot's length apart.
Eigen::Matrix<double, 3, 2> anchors_of(const SupportedClip& clip, const Stance& stance,
                                       double surface, std::span<const Vector3d> shifts) {
  Eigen::Matrix<double, 3, 2> places = Eigen::Matrix<double, 3, 2>::Zero();
  for (int end = 0; end < 2; ++end) {
    for (const std::size_t t : stance.frames[end]) {
      places.col(end) += clip.poses[t].col(stance.joint(end)) + shifts[t];
    }
    places.col(end) /= stance.frames[end].size();
    const double height = clip.up.dot(places.col(end)) - surface - kPlantedHeights[end];
    places.col(end) += (std::clamp(height, -kHeightSlack, kHeightSlack) - height) * clip.up;
  }
  if (places.hasNaN()) return places;
  const Pose& any = clip.poses[stance.first];
  const double length = (any.col(stance.joint(1)) - any.col(stance.joint(0))).norm();
  const Vector3d foot = places.col(1) - places.col(0);
  places.col(1) = places.col(0) + pitched(foot, length, -foot.dot(clip.up), clip.up);
  return places;
}

}  // namespace

Ground find_ground(body::Times times, std::span<const body::Run> runs,
                   std::span<const Estimate> estimates, std::span<const Statuses> statuses,
                   std::span<const Pose> poses, Vector3d up) {
  SupportedClip clip{times, poses, up};
  const std::vector<Stance> stances = find_stances(times, runs, estimates, statuses, poses, up);
  std::vector<double> surfaces = surfaces_of(clip, stances);
  rest_on_other_parts(clip, stances, statuses, surfaces);
  up = clip.up;
  const std::size_t count = times.size();
  Ground ground{up, 0, std::vector<Support>(count), std::vector<Vector3d>(count, Vector3d::Zero())};

  FloorSamples samples{std::vector<double>(count), std::vector<double>(count)};
  std::vector<double> soles;
  for (std::size_t s = 0; s < stances.size(); ++s) {
    const Stance& stance = stances[s];
    soles.push_back(clip.sole(stance, -INFINITY, INFINITY) - surfaces[s]);
    for (int end = 0; end < 2; ++end) {
      for (const std::size_t t : stance.frames[end]) {
        samples.add(times, t, clip.sole(stance, end, t) - surfaces[s], 0.5 * stance.trust);
      }
    }
  }
  // Where no foot is planted, hands, knees, the seat or the back may be on the floor.
  std::vector<double> rests;
  for (const body::Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; ++t) {
      if (samples.weights[t] > 0) continue;
      const LowestPart part(poses[t], kAllJoints, up);
      const LowestPart other(poses[t], joints_with(statuses[t], Status::kInferred) & ~kFeet, up);
      if (other.height > part.height + kDeepest) continue;
      if (believed_clearance(poses[t], estimates[t], up) > kTouching) continue;
      samples.add(times, t, other.height, 0.25);
      rests.push_back(other.height);
    }
  }
  if (!soles.empty() || !rests.empty()) {
    ground.floor = median(soles.empty() ? rests : soles);
  } else {
    ground.floor = find_floor(up, poses, 1) - lasting_clearance(runs, estimates, poses, up);
  }
  // Far from any stance, the floor is where it usually is.
  for (std::size_t t = 0; t < count; ++t) samples.add(times, t, ground.floor, 0.01);
  std::vector<double> floors = samples.smoothed(times);
  for (const body::Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; ++t) {
      Support& support = ground.support[t];
      support.anchors.setConstant(NAN);
      support.known = joints_with(statuses[t], Status::kInferred);
      const double lowest = LowestPart(poses[t], support.known, up).height;
      if (lowest < floors[t] - kDeepest) samples.add(times, t, lowest + kDeepest / 2, 4);
    }
  }
  floors = samples.smoothed(times);
  // So that the usual frame is not shifted, and stays where the camera saw it.
  std::vector<double> shown;
  for (const body::Run& run : runs)
    shown.insert(shown.end(), &floors[run.first], &floors[run.end - 1] + 1);
  ground.floor = median(shown);

  for (const body::Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; ++t) {
      const Vector3d sight = poses[t].rowwise().mean() / kBodyRadius;
      const Vector3d way = up + sight.dot(up) * sight;
      ground.shifts[t] = (ground.floor - floors[t]) / way.dot(up) * way;
      // More is no drift: the person has really gone down to other ground, as off a wall.
      const double most = kMostShift * kBodyRadius * sight.norm();
      if (ground.shifts[t].norm() > most) ground.shifts[t] *= most / ground.shifts[t].norm();
      ground.support[t].floor = floors[t];
    }
  }
  for (std::size_t s = 0; s < stances.size(); ++s) {
    const Stance& stance = stances[s];
    const double floor = floors[stance.first] + up.dot(ground.shifts[stance.first]);
    const auto anchors = anchors_of(clip, stance, floor + surfaces[s], ground.shifts);
    for (int end = 0; end < 2; ++end) {
      for (const std::size_t t : stance.frames[end]) {
        ground.support[t].anchors.col(stance.joint(end) - kFirstFootJoint) =
            (anchors.col(end) - ground.shifts[t]).cast<float>();
      }
    }
  }
  return ground;
}

std::vector<double> false_clearances(body::Times times, std::span<const Estimate> estimates,
                                     std::span<const Pose> poses, const Vector3d& up) {
  std::vector<double> clearances(times.size());
  if (lasting_clearance(std::array{body::Run{0, times.size()}}, estimates, poses, up) > 0) {
    return clearances;
  }
  const body::Placement world = place_camera(up, 0, Vector3d::Zero());
  std::vector<Pose> upright;
  for (std::size_t t = 0; t < times.size(); ++t) {
    clearances[t] = believed_clearance(poses[t], estimates[t], up) * (1 - running(times, poses, t));
    upright.push_back(world.to_world(poses[t]));
  }
  for (const body::Flight& flight : body::find_flights(times, upright)) {
    const auto row = [&](double time) {
      return std::ranges::lower_bound(times, time) - times.begin();
    };
    std::size_t first = row(flight.start), last = row(flight.end);
    while (first > 0 && clearances[first - 1] < clearances[first]) --first;
    while (last + 1 < times.size() && clearances[last + 1] < clearances[last]) ++last;
    for (std::size_t t = first + 1; t < last; ++t) {
      const double share = (times[t] - times[first]) / (times[last] - times[first]);
      clearances[t] =
          std::min(clearances[t], std::lerp(clearances[first], clearances[last], share));
    }
  }
  return clearances;
}

void clear_floor(Pose& pose, const Support& support, const Vector3d& up) {
  const auto is_free = support.anchors.row(0).array().isNaN();
  if (is_free.all()) {
    pose.colwise() +=
        std::max(support.floor - LowestPart(pose, support.known, up).height, 0.0) * up;
    return;
  }
  for (const int toe : {body::kLeftToe, body::kRightToe}) {
    const Vector3d ankle = pose.col(toe - 2), foot = pose.col(toe) - ankle;
    const double room = up.dot(ankle) - support.floor - kClearances[toe];
    if (is_free[toe - kFirstFootJoint] && room > 0 && -foot.dot(up) > room) {
      pose.col(toe) = ankle + pitched(foot, foot.norm(), room, up);
    }
  }
}

}  // namespace limbwise::lift
