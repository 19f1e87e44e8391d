#pragma once

#include <cstdint>

#include "limbwise/tracking/detection.hpp"
#include "limbwise/tracking/liveliness.hpp"

namespace limbwise::tracking {

/// One person's detections, packed.
class Track {
 public:
  Track(double time, const Detection& detection);

  void add(double time, const Detection& detection);
  /// Says that the frames before the last detection were skipped, not looked at in vain.
  void bridge() { bridged_.back() = true; }
  /// Adds a detection from before all the others, with skipped frames in between.
  void precede(double time, const Detection& detection);
  /// Takes those of another track's detections that fill this one's gaps.
  void absorb(const Track& other);
  /// Drops all but what following needs.
  void keep_last();

  const Detection& first() const { return first_; }
  const Detection& last() const { return last_; }
  double start() const { return times_.front(); }
  double end() const { return times_.back(); }
  double duration() const { return end() - start(); }
  /// When the person was found; earlier detections come from looking back.
  double found() const { return found_; }
  /// How often `add` was called, the first detection included.
  std::int64_t count() const { return count_; }
  /// Pixels a second.
  const Eigen::Vector2d& velocity() const { return velocity_; }
  /// Apparent area times time in view.
  double exposure() const { return exposure_; }
  double liveliness() const { return liveliness_.value(); }
  double prominence() const { return exposure() * liveliness(); }
  /// The mean of the detections' sizes.
  double usual_size() const { return size_sum_ / count_; }
  /// The mean of the detections' looks.
  Appearance appearance() const;
  /// Whether there is a detection at that time, or one on either side with skipped frames between.
  bool covers(double time) const;
  /// The number of the detection that is nearest in time.
  std::size_t nearest(double time) const;
  /// That detection's points.
  Detection at(std::size_t index) const;

  const std::vector<double>& times() const { return times_; }
  /// For each detection, whether the frames since the one before were skipped.
  const std::vector<std::uint8_t>& bridged() const { return bridged_; }
  /// For each detection and point, `width` values: x, y, confidence and any guess.
  const std::vector<float>& rows() const { return rows_; }
  std::size_t width() const { return last_.points_3d().empty() ? 3 : 6; }

 private:
  std::size_t row_size() const { return width() * last_.points().size(); }

  Detection first_, last_;
  double found_, exposure_ = 0, size_sum_ = 0;
  std::int64_t count_ = 0;
  Eigen::Vector2d velocity_ = Eigen::Vector2d::Zero();
  /// For each part, the sum of its colours and then their number.
  std::vector<Eigen::Vector4d> appearance_sums_;
  Liveliness liveliness_;
  std::vector<double> times_;
  std::vector<std::uint8_t> bridged_;
  std::vector<float> rows_;
};

}  // namespace limbwise::tracking
