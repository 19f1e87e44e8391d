#include "limbwise/tracking/tracker.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::tracking {
namespace {

/// Seconds for which an unseen person is looked for where they were heading.
constexpr double kLongestCoast = 0.7;

/// Under 1 if the detection can be that person, going by its place and its look.
double association_cost(const Track& track, double time, const Detection& detection) {
  const double place = place_cost(track.last(), track.velocity(), time - track.end(), detection);
  const auto distance = appearance_distance(track.appearance(), detection.appearance());
  return distance ? std::hypot(place, *distance / (2 * kSameAppearance)) : place;
}

}  // namespace

Tracks Tracker::update(double time, std::span<const Detection> detections) {
  require(std::isfinite(time) && time > time_, "times must be finite, and rise");
  require(detections.size() <= kMaxPeople, "a frame has over 1,000 people");
  const auto is_near = [&](const auto& track) { return time - track->end() <= kLongestCoast; };
  const auto lost = std::ranges::stable_partition(active_, is_near);
  ended_.insert(ended_.end(), lost.begin(), lost.end());
  active_.erase(lost.begin(), lost.end());

  std::vector<std::tuple<double, std::size_t, std::size_t>> fits;
  for (std::size_t t = 0; t < active_.size(); ++t) {
    runtime::checkpoint();
    for (std::size_t d = 0; d < detections.size(); ++d) {
      const double cost = association_cost(*active_[t], time, detections[d]);
      if (cost < 1) fits.emplace_back(cost, t, d);
    }
  }
  std::ranges::sort(fits);
  time_ = time;
  Tracks owners(detections.size());
  std::vector<bool> taken(active_.size());
  for (const auto& [cost, t, d] : fits) {
    if (owners[d] || taken[t]) continue;
    owners[d] = active_[t], taken[t] = true;
    owners[d]->add(time, detections[d]);
  }
  for (std::size_t d = 0; d < detections.size(); ++d) {
    if (!owners[d]) owners[d] = active_.emplace_back(std::make_shared<Track>(time, detections[d]));
  }
  return owners;
}

void Tracker::forget() {
  ended_.clear(), cuts_.clear();
  for (const auto& track : active_) track->keep_last();
}

void Tracker::cut() {
  std::ranges::move(std::exchange(active_, {}), std::back_inserter(ended_));
  cuts_.push_back(time_);
}

Tracks Tracker::people(double least_seconds) {
  cut();
  return people_of(std::exchange(ended_, {}), std::exchange(cuts_, {}), least_seconds);
}

Tracks track_people(std::span<const double> times, std::span<const std::int64_t> counts,
                    std::span<const Point> points, std::size_t each, double least_seconds) {
  require(counts.size() == times.size(), "there must be a count for each time");
  Tracker tracker;
  std::vector<Detection> detections;
  for (std::size_t frame = 0; frame < times.size(); ++frame) {
    runtime::checkpoint();
    detections.clear();
    for (std::int64_t i = 0; i < counts[frame]; ++i, points = points.subspan(each)) {
      require(each <= points.size(), "there are fewer poses than counted");
      Detection detection({points.begin(), points.begin() + each});
      if (std::ranges::any_of(detection.points(), [](const Point& p) { return p.z() > 0; }))
        detections.push_back(std::move(detection));
    }
    tracker.update(times[frame], detections);
  }
  return tracker.people(least_seconds);
}

}  // namespace limbwise::tracking
