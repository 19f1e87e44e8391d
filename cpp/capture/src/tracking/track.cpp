#include "limbwise/tracking/track.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::tracking {
namespace {

constexpr double kFirstStep = 1e-3, kVelocityTimeConstant = 0.2, kSameMoment = 0.2;  // seconds
constexpr double kSamePlace = 0.3;                                                   // body sizes

/// Of an even number, `median` takes the upper one, which would make a still person drift.
double middle(std::vector<double>& values) {
  return (median(values) + quantile(values, 0.499)) / 2;
}

std::optional<Eigen::Vector2d> median_move(const Detection& from, const Detection& to) {
  std::vector<double> across, down;
  across.reserve(to.points().size()), down.reserve(to.points().size());
  for (std::size_t i = 0; i < to.points().size(); ++i) {
    const Point &before = from.points()[i], &after = to.points()[i];
    if (before.z() <= 0 || after.z() <= 0) continue;
    across.push_back(after.x() - before.x()), down.push_back(after.y() - before.y());
  }
  if (across.empty()) return std::nullopt;
  return Eigen::Vector2d(middle(across), middle(down));
}

template <class Value>
void append(std::vector<Value>& to, const std::vector<Value>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

Track::Track(double time, const Detection& detection)
    : first_(detection),
      last_(detection),
      found_(time),
      appearance_sums_(detection.appearance().size(), Eigen::Vector4d::Zero()) {
  add(time, detection);
}

void Track::add(double time, const Detection& detection) {
  detection.require_like(last_);
  const double step = times_.empty() ? kFirstStep : time - end();
  if (const auto move = median_move(last_, detection))
    velocity_ += (*move / step - velocity_) * std::min(step / kVelocityTimeConstant, 1.0);
  double confidence = 0;
  for (std::size_t i = 0; i < detection.points().size(); ++i) {
    const Point& point = detection.points()[i];
    confidence += point.z() / detection.points().size();
    rows_.insert(rows_.end(), point.begin(), point.end());
    if (width() > 3)
      rows_.insert(rows_.end(), detection.points_3d()[i].begin(), detection.points_3d()[i].end());
  }
  for (std::size_t part = 0; part < appearance_sums_.size(); ++part) {
    if (!detection.appearance()[part].hasNaN())
      appearance_sums_[part] += detection.appearance()[part].homogeneous();
  }
  prominence_ += step * detection.size() * detection.size() * confidence;
  last_ = detection;
  ++count_;
  times_.push_back(time);
  bridged_.push_back(false);
}

void Track::precede(double time, const Detection& detection) {
  detection.require_like(first_);
  const Track earlier(time, detection);
  first_ = detection;
  bridged_.front() = true;
  bridged_.insert(bridged_.begin(), false);
  times_.insert(times_.begin(), time);
  rows_.insert(rows_.begin(), earlier.rows_.begin(), earlier.rows_.end());
}

void Track::join(const Track& later) {
  later.last_.require_like(last_);
  append(times_, later.times_), append(bridged_, later.bridged_), append(rows_, later.rows_);
  last_ = later.last_, velocity_ = later.velocity_;
  prominence_ += later.prominence_;
  for (std::size_t part = 0; part < appearance_sums_.size(); ++part)
    appearance_sums_[part] += later.appearance_sums_[part];
}

void Track::keep_last() {
  times_.erase(times_.begin(), times_.end() - 1);
  bridged_.erase(bridged_.begin(), bridged_.end() - 1);
  rows_.erase(rows_.begin(), rows_.end() - row_size());
}

Appearance Track::appearance() const {
  Appearance mean;
  for (const Eigen::Vector4d& sum : appearance_sums_) mean.push_back(sum.hnormalized());
  return mean;
}

bool Track::covers(double time, const Detection& detection) const {
  const auto next = std::ranges::lower_bound(times_, time);
  if (next == times_.end() || *next - time > kSameMoment) return false;
  const float* row = &rows_[(next - times_.begin()) * row_size()];
  std::vector<Point> points(last_.points().size());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = Eigen::Vector3f::Map(row + i * width()).cast<double>();
  return pose_distance(Detection(std::move(points)), detection) < kSamePlace;
}

}  // namespace limbwise::tracking
