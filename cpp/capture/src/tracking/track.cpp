#include "limbwise/tracking/track.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "support/src/runtime/quantile.hpp"

namespace limbwise::tracking {
namespace {

constexpr double kFirstStep = 1e-3, kVelocityTimeConstant = 0.2;  // seconds
/// Time unseen is not time in view, but bystanders are looked at this seldom.
constexpr double kLongestStep = 0.4;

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

}  // namespace

Track::Track(double time, const Detection& detection)
    : first_(detection),
      last_(detection),
      found_(time),
      appearance_sums_(detection.appearance().size(), Eigen::Vector4d::Zero()),
      liveliness_(detection.points().size()) {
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
  liveliness_.add(detection);
  exposure_ += std::min(step, kLongestStep) * detection.size() * detection.size() * confidence;
  size_sum_ += detection.size();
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

void Track::absorb(const Track& other) {
  other.last_.require_like(last_);
  std::vector<double> times;
  std::vector<std::uint8_t> bridged;
  std::vector<float> rows;
  const float* follows = nullptr;
  const auto take = [&](const Track& from, std::size_t i) {
    const float* row = &from.rows_[i * row_size()];
    times.push_back(from.times_[i]);
    bridged.push_back(from.bridged_[i] && row == follows);
    rows.insert(rows.end(), row, follows = row + row_size());
  };
  std::size_t own = 0;
  for (std::size_t i = 0; i < other.times_.size(); ++i) {
    if (covers(other.times_[i])) continue;
    while (own < times_.size() && times_[own] < other.times_[i]) take(*this, own++);
    take(other, i);
  }
  const double share = double(times.size() - own) / other.times_.size();
  if (share == 0) return;
  while (own < times_.size()) take(*this, own++);
  if (other.start() < start()) first_ = other.first_;
  if (other.end() > end()) last_ = other.last_, velocity_ = other.velocity_;
  times_ = std::move(times), bridged_ = std::move(bridged), rows_ = std::move(rows);
  exposure_ += share * other.exposure_;
  for (std::size_t part = 0; part < appearance_sums_.size(); ++part)
    appearance_sums_[part] += share * other.appearance_sums_[part];
  liveliness_.merge(other.liveliness_, share);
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

bool Track::covers(double time) const {
  const auto next = std::ranges::lower_bound(times_, time);
  if (next == times_.end()) return false;
  return *next == time || (next != times_.begin() && bridged_[next - times_.begin()]);
}

std::size_t Track::nearest(double time) const {
  const std::size_t next = std::ranges::lower_bound(times_, time) - times_.begin();
  if (next == times_.size()) return next - 1;
  return next > 0 && time - times_[next - 1] < times_[next] - time ? next - 1 : next;
}

Detection Track::at(std::size_t index) const {
  const float* row = &rows_[index * row_size()];
  std::vector<Point> points(last_.points().size());
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = Eigen::Vector3f::Map(row + i * width()).cast<double>();
  return Detection(std::move(points));
}

}  // namespace limbwise::tracking
