// The counter's recent frames, and how much the body has moved in all.
#pragma once

#include <algorithm>
#include <deque>
#include <string_view>
#include <vector>

#include "limbwise/measures/pose_features.hpp"

namespace limbwise::measures {

/// The curves in which swings are looked for: these for the left side, then for the right, then
/// two leans of the trunk and the height of the pelvis. All are in degrees, or scaled as if.
inline constexpr int kSideCurves = 10, kCurves = 2 * kSideCurves + 3, kHeightCurve = kCurves - 1;
inline constexpr float kDegreesInLegLength = 150;

/// The other side's, or itself.
inline int twin_of(int curve) {
  return curve < 2 * kSideCurves ? (curve + kSideCurves) % (2 * kSideCurves) : curve;
}

/// Whether the curve follows any clinical angle that may lead an exercise.
bool shows_a_joint(int curve);
/// Whether the curve follows this clinical angle, which is named without its side.
bool shows(int curve, std::string_view angle);

struct Frame {
  double time;
  PoseFeatures features;
  Eigen::Vector2f place;              ///< Of the pelvis over the floor, in leg lengths.
  std::array<float, kCurves> curves;  ///< NaN where unknown.
};

Frame frame_of(double time, const body::Pose& pose, const Seen& seen, double leg);

/// Frames are numbered from the last break. Those of the last 100 s at least are kept.
class History {
 public:
  void push(const Frame& frame);
  void clear() {
    frames_.clear(), curves_.clear(), times_.clear(), path_.clear(), count_ = 0, milestone_ = {};
  }

  std::size_t newest() const { return count_ - 1; }
  std::size_t oldest() const { return count_ - frames_.size(); }
  const Frame& operator[](std::size_t number) const {
    return frames_[std::max(number, oldest()) % kLength];
  }
  /// As `operator[]` has them, but close together for a scan. The frame must still be kept.
  float value(int curve, std::size_t number) const { return curves_[number % kLength][curve]; }
  double time(std::size_t number) const { return times_[number % kLength]; }

  /// The length of the path that the pose took between two times, without its jitter.
  float movement(double from, double to) const;
  void forget_movement_before(double time);

 private:
  static constexpr std::size_t kLength = 4096;

  std::vector<Frame> frames_;
  std::vector<std::array<float, kCurves>> curves_;
  std::vector<double> times_;
  std::size_t count_ = 0;
  PoseFeatures milestone_;
  std::deque<std::pair<double, double>> path_;  // Times, and the length until then.
};

}  // namespace limbwise::measures
