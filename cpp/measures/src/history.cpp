#include "measures/src/history.hpp"

#include "limbwise/body/swing.hpp"

namespace limbwise::measures {
namespace {

using namespace body;

constexpr float kJitter = 0.3f;  // Less than this from the last milestone is no movement.
// In the order of `frame_of`. A thigh and an arm rise whichever way they go.
constexpr std::array<std::string_view, 4> kJointOfCurve = {"knee", "elbow", "hip", "shoulder"};

/// The angle whose sine this is, to within a degree and with no flat top.
float angle_of(float sine) {
  const float size = std::min(std::abs(sine), 1.f);
  return std::copysign(90 - std::sqrt(1 - size) * (90 - 9.6f * size), sine);
}

}  // namespace

bool shows_a_joint(int curve) {
  return curve < 2 * kSideCurves && curve % kSideCurves < std::ssize(kJointOfCurve);
}

bool shows(int curve, std::string_view angle) {
  return shows_a_joint(curve) && angle.starts_with(kJointOfCurve[curve % kSideCurves]) &&
         !angle.ends_with("rotation");
}

Frame frame_of(double time, const Pose& pose, const Seen& seen, double leg) {
  Frame frame{time, features_of(pose, seen, leg), {}, {}};
  const Eigen::Vector3d pelvis = kPelvis.in(pose) / leg;
  frame.place = Eigen::Vector2d(pelvis.x(), pelvis.z()).cast<float>();
  const auto feature = [&](int column) {
    return frame.features.weights[column] > 0 ? frame.features.values[column] : NAN;
  };
  const auto bend = [&](int upper) -> float {
    const Eigen::Vector3d a = kLinks[upper].in(pose), b = kLinks[upper + 2].in(pose);
    return 90 - angle_of(a.dot(b) / std::sqrt(a.squaredNorm() * b.squaredNorm()));
  };
  auto curve = frame.curves.begin();
  for (int side = 0; side < 2; ++side) {
    const int first = side * kSideFeatures;
    *curve++ = bend(kLeftThigh + side);
    *curve++ = bend(kLeftUpperArm + side);
    for (const int up : {kThigh + 2, kUpperArm + 2, kForearm + 2}) {
      *curve++ = 90 + angle_of(feature(first + up));
    }
    for (const int column : {kThigh + 1, kUpperArm + 0, kUpperArm + 1, kForearm + 1, kToesUp + 0}) {
      *curve++ = angle_of(feature(first + column));
    }
  }
  *curve++ = angle_of(feature(kVertical));
  *curve++ = angle_of(feature(kVertical + 1));
  *curve++ = kDegreesInLegLength * feature(kHeight);
  return frame;
}

void History::push(const Frame& frame) {
  const auto keep = [&](auto& ring, const auto& value) {
    count_ < kLength ? ring.push_back(value) : void(ring[count_ % kLength] = value);
  };
  keep(frames_, frame), keep(curves_, frame.curves), keep(times_, frame.time);
  ++count_;
  const float moved = (frame.features - milestone_).norm();
  if (moved > kJitter)
    path_.emplace_back(frame.time, moved + (path_.empty() ? 0 : path_.back().second));
  if (moved > kJitter || (frame.features.weights > 0 && milestone_.weights == 0).any()) {
    milestone_ = frame.features;
  }
}

float History::movement(double from, double to) const {
  const auto length_at = [&](double time) {
    const auto after = std::ranges::upper_bound(path_, time, {}, &std::pair<double, double>::first);
    return after == path_.begin() ? 0 : std::prev(after)->second;
  };
  return length_at(to) - length_at(from);
}

void History::forget_movement_before(double time) {
  while (path_.size() > 1 && path_[1].first < time) path_.pop_front();
}

}  // namespace limbwise::measures
