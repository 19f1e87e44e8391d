#include "limbwise/tracking/way_up.hpp"

#include <Eigen/Geometry>
#include <array>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::tracking {
namespace {

using namespace body;
using Eigen::Vector2f;
using lift::Observation;

constexpr double kSampleEvery = 0.095;  // seconds
constexpr std::size_t kLag = 4;         // samples over which a movement is measured
constexpr double kLongestLag = 1;       // seconds
/// Trunk lengths over that lag: 6 cm, which a resting body's keypoints do not drift.
constexpr float kLeastTravel = 0.12f;
constexpr float kStride = 0.6f;  // trunk lengths over that lag: 0.75 m/s
/// Trunk lengths. Nobody whose legs are in view is nearer the camera.
constexpr float kLeastDepth = 3;
constexpr float kUprightCosine = 0.92f, kFallingCosine = 0.75f;  // of 23 and 41 degrees
/// Up, in a picture that needs 0, 1, 2 or 3 quarter turns clockwise.
const std::array<Vector2f, 4> kUps{Vector2f(0, -1), {-1, 0}, {0, 1}, {1, 0}};

/// The middle of those of a left joint and its twin that are known, or NaN.
Vector2f middle_of_pair(const Observation& frame, int left) {
  const Vector2f weights = (frame.confidence.segment<2>(left) > 0.2f).cast<float>();
  return frame.xy.middleCols<2>(left) * weights / weights.sum();
}

struct Sample {
  double time;
  Observation frame;
  Vector2f shoulders = middle_of_pair(frame, kLeftShoulder), hips = middle_of_pair(frame, kLeftHip);
  Vector2f trunk = shoulders - hips, legs = hips - middle_of_pair(frame, kLeftAnkle);

  Vector2f between(int left) const { return frame.xy.col(left) - frame.xy.col(left + 1); }
  bool shows_both(int left) const { return frame.seen(left) && frame.seen(left + 1); }

  bool has_straight_leg() const {
    return std::ranges::any_of(std::array{0, 1}, [&](int side) {
      const int knee = kLeftKnee + side, ankle = kLeftAnkle + side;
      const Vector2f thigh = hips - frame.xy.col(knee);
      const Vector2f shank = frame.xy.col(knee) - frame.xy.col(ankle);
      const float length = trunk.norm() + thigh.norm() + shank.norm();
      return frame.seen(knee) && frame.seen(ankle) &&
             (trunk + thigh + shank).norm() > 0.96f * length;
    });
  }

  /// The cosine of the angle between `up` and the line from the feet to the body's centre, or NaN.
  float balance(const Vector2f& up) const { return (legs + 0.3f * trunk).normalized().dot(up); }

  /// As far as the body shows. One that looks stocky is lying, and seen from its head or feet.
  bool stands(const Vector2f& up) const {
    const float width = shows_both(kLeftShoulder) ? between(kLeftShoulder).norm() : 0;
    const auto rises = [&](const Vector2f& part, float widths) {
      return part.norm() > widths * width && part.normalized().dot(up) > kUprightCosine;
    };
    return legs.hasNaN() ? rises(trunk, 1.3f) : has_straight_leg() && rises(trunk + legs, 2.9f);
  }
};

/// How far a joint has moved, in trunk lengths. Changing places with its twin is no movement.
float movement(const Sample& before, const Sample& after, int joint) {
  const auto gap = [&](int from, int to) -> float {
    if (!before.frame.seen(from) || !after.frame.seen(to)) return INFINITY;
    return (after.frame.xy.col(to) - before.frame.xy.col(from)).norm() / after.trunk.norm();
  };
  const int twin = other_side(joint);
  const float exchanged = std::max(gap(twin, joint), gap(joint, twin));
  return std::min(gap(joint, joint), exchanged);
}

/// Coming nearer moves every joint, though those at the camera's height stay put in the picture.
float approach(const Sample& before, const Sample& after) {
  const float trunk = std::log(after.trunk.norm() / before.trunk.norm());
  const float legs = std::log(after.legs.norm() / before.legs.norm());
  return trunk * legs > 0 ? kLeastDepth * std::min(std::abs(trunk), std::abs(legs)) : 0;
}

/// Whether the legs move the rest of the body this far: from a planted foot, or in strides.
bool legs_carry(const Sample& before, const Sample& after, float distance) {
  const float planted =
      std::min(movement(before, after, kLeftAnkle), movement(before, after, kRightAnkle));
  const auto extent = [](const Sample& sample) { return (sample.trunk + sample.legs).norm(); };
  float work = std::abs(extent(after) - extent(before));
  if (before.shows_both(kLeftAnkle) && after.shows_both(kLeftAnkle))
    work += (after.between(kLeftAnkle) - before.between(kLeftAnkle)).norm();
  work /= after.trunk.norm();
  // Unlike a swimmer, a walker travels at right angles to the trunk.
  const Vector2f across = after.trunk.unitOrthogonal() / after.trunk.norm();
  const float travel = std::min(std::abs((after.hips - before.hips).dot(across)), distance);
  const bool strides = travel > kStride && work > 2 * kLeastTravel;
  return strides || (planted < 0.4f * distance && work > 0.5f * distance);
}

/// Whether the body travels head or feet first, by more than its coming nearer explains.
bool crawls(const Sample& first, const Sample& last, const Vector2f& up) {
  const float along = std::abs((last.hips - first.hips).dot(up));
  const float nearer = std::abs(std::log(last.trunk.norm() / first.trunk.norm()));
  return along / std::max(first.trunk.norm(), last.trunk.norm()) > 1.5f + 2 * kLeastDepth * nearer;
}

enum class Support { kUnknown, kRests, kNone };

/// What holds the body up, if the picture is upright as it plays.
Support support_of(const Sample& before, const Sample& after, bool head_down) {
  const float head = after.frame.seen(kHead) ? after.frame.xy(1, kHead) : after.shoulders.y();
  float stillest = INFINITY;
  for (int joint = kLeftShoulder; joint <= kRightHip; ++joint) {
    const bool is_arm = joint >= kLeftElbow && joint <= kRightWrist;
    const bool reaches_floor = after.frame.xy(1, joint) > head - 0.2f * after.trunk.norm();
    if (!head_down || (is_arm && reaches_floor))
      stillest = std::min(stillest, movement(before, after, joint));
  }
  // Arms that are out of the picture may be the ones that hold a handstand.
  if (std::isinf(stillest))
    return middle_of_pair(after.frame, kLeftElbow).hasNaN() ? Support::kUnknown : Support::kNone;
  const float distance = std::hypot(stillest, approach(before, after));
  // In a sit-up, the keypoints of the hips slide with the swing of the trunk.
  const float swing = (after.shoulders - before.shoulders).norm() / after.trunk.norm();
  if (distance > std::max(kLeastTravel, 0.3f * swing) && legs_carry(before, after, distance))
    return Support::kNone;
  const float feet =
      std::max(movement(before, after, kLeftAnkle), movement(before, after, kRightAnkle));
  const bool only_feet_move =
      std::isfinite(feet) && feet > 2 * kLeastTravel && std::max(swing, distance) < 0.12f * feet;
  return only_feet_move ? Support::kRests : Support::kUnknown;
}

}  // namespace

int turn_to_upright(const lift::KeypointMap& map, Times times, std::span<const double> xy,
                    std::span<const double> confidence) {
  const std::size_t points = times.size() * map.size();
  require(xy.size() == 2 * points && (confidence.empty() || confidence.size() == points),
          "there must be a row of keypoints for each time");
  const Lens any_lens{.focal = {1e4, 1e4}};  // Only ratios of lengths matter.
  std::vector<Sample> samples;
  std::array<double, 4> upright{};
  for (std::size_t t = 0; t < times.size(); ++t) {
    if (!samples.empty() && times[t] - samples.back().time < kSampleEvery) continue;
    const double* sure = confidence.empty() ? nullptr : &confidence[t * map.size()];
    const Sample sample{times[t], map.rays(xy.data() + 2 * t * map.size(), sure, any_lens)};
    if (!(sample.trunk.norm() > 0)) continue;
    samples.push_back(sample);
    for (int turns = 0; turns < 4; ++turns) upright[turns] += sample.stands(kUps[turns]);
  }
  const int turns = std::ranges::max_element(upright) - upright.begin();
  if (upright[0] >= 0.05 * samples.size() || upright[turns] < 0.15 * samples.size()) return 0;

  const bool head_down = turns == 2;
  if (!head_down && crawls(samples.front(), samples.back(), kUps[turns])) return 0;
  double unsupported = 0, resting = 0;
  for (std::size_t i = kLag; i < samples.size(); ++i) {
    const Sample &before = samples[i - kLag], &after = samples[i];
    if (after.time - before.time > kLongestLag) continue;
    const Support support = support_of(before, after, head_down);
    // Once turned, the body must be over its feet. Someone who gets down on the floor is not.
    const float balance = std::min(before.balance(kUps[turns]), after.balance(kUps[turns]));
    unsupported += support == Support::kNone && !(balance < kUprightCosine);
    resting += support == Support::kRests || balance < kFallingCosine;
  }
  // Across the picture, only the moments of movement tell.
  const double needed = std::max((head_down ? 0.3 : 0.08) * samples.size(), kLag + 1.0);
  return unsupported - resting >= needed ? 90 * turns : 0;
}

}  // namespace limbwise::tracking
