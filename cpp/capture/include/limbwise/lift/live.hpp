// Lifting as the frames arrive: a pose a fixed, short time after its frame, in constant memory.
#pragma once

#include "limbwise/lift/bone_lengths.hpp"
#include "limbwise/lift/bone_solver.hpp"
#include "limbwise/lift/lift.hpp"
#include "limbwise/lift/ray_fusion.hpp"
#include "limbwise/lift/side_repair.hpp"
#include "limbwise/lift/smoother.hpp"

namespace limbwise::lift {

/// Seconds by which a pose trails the frame that yields it: the rest of the network's patch.
inline constexpr double kLiveLag = (kPatch - 1) / kTickRate;

struct LivePose {
  double time;
  body::Pose pose;  ///< In the world. NaN where `statuses` says missing.
  Statuses statuses;
  body::ClinicalAngles angles;
  JointMargins margins;
  body::LinkSpreads link_spreads;
  body::Placement placement;  ///< It settles as more of the floor is seen.
};

/// The last few values of a stream, oldest first.
template <class T, std::size_t Capacity>
class SlidingWindow {
 public:
  void push(const T& value) {
    if (size_ == Capacity) std::shift_left(values_.begin(), values_.begin() + size_--, 1);
    values_[size_++] = value;
  }
  void clear() { size_ = 0; }
  std::span<T> all() { return {values_.data(), size_}; }

 private:
  std::array<T, Capacity> values_;
  std::size_t size_ = 0;
};

/// Only the constructor allocates. One thread at a time may use it; `network` must outlive it.
class LiveLifter {
 public:
  /// Without a lens in `options`, the usual focal length is assumed.
  LiveLifter(const Network& network, KeypointMap map, const Options& options);

  /// Takes a frame, as `KeypointMap::rays` does. Returns the pose at `time - kLiveLag`, valid until
  /// the next call, or null if nobody was in view then.
  const LivePose* push(double time, const double* xy, const double* confidence);

  const body::Lens& lens() const { return lens_; }
  std::size_t keypoints() const { return map_.size(); }

 private:
  static constexpr std::size_t kFrames = 40, kTicks = 16;

  void restart(double time);
  void add_frame(double time, const Observation& rays);
  void add_tick(double time);
  void solve();
  void update_world(const Estimate& estimate, const body::Pose& pose);
  void report(double time);
  Statuses statuses_at(double time);

  KeypointMap map_;
  Options options_;
  body::Lens lens_;
  double focal_spread_;
  double latest_;

  // Of the person's present stay in view.
  double arrived_ = 0, last_shown_;
  std::size_t ticks_ = 0;
  SlidingWindow<double, kFrames> frame_times_;
  SlidingWindow<Observation, kFrames> raw_frames_, frames_;
  SlidingWindow<double, kTicks> tick_times_;
  SlidingWindow<Observation, kTicks> tick_rays_;
  SlidingWindow<Estimate, kTicks> estimates_;
  std::array<Estimate, kTicks> fused_;
  std::array<body::Pose, kTicks> poses_;
  std::array<double, body::kJoints> last_known_;
  double jitter_ = 0, distance_ = 0;
  ExchangeCosts exchanges_;
  std::array<FeatureStream, 2> features_;  // Of the picture, and of its mirror image.
  SlidingWindow<std::array<VirtualCamera, 2>, kPatch> cameras_;
  NetworkStream network_;
  RayFusion fusion_;
  PathSmoother smoother_;
  BoneSolver solver_;
  body::Goniometer goniometer_;

  // Of the whole stream.
  BoneLengthEstimator bones_;
  BodyLengths lengths_;
  Eigen::Vector3d origin_, up_sum_ = Eigen::Vector3d::Zero(), floor_sum_ = Eigen::Vector3d::Zero();
  double floor_weight_ = 0, stature_sum_ = 0, world_samples_ = 0;

  LivePose result_;
};

}  // namespace limbwise::lift
