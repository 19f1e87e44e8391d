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
/// Looks further apart than this belong to different people.
constexpr double kSameAppearance = 1.1;
/// Seconds under which a track that lies on top of a longer one is a second reading of that person.
constexpr double kLongestDuplicate = 1.5;

/// Under 1 if the detection can be that person, going by its place and by `appearance`.
double association_cost(const Track& track, double time, const Detection& detection,
                        const Appearance& appearance) {
  const double waited = time - track.end();
  const double place =
      pose_distance(track.last(), detection, waited * track.velocity()) / (0.16 + 0.7 * waited);
  const auto distance = appearance_distance(track.appearance(), appearance);
  return distance ? std::hypot(place, *distance / (2 * kSameAppearance)) : place;
}

bool is_long(const std::shared_ptr<Track>& track) {
  return track->end() - track->start() >= kLongestDuplicate;
}

bool is_duplicate(const Track& track, const Tracks& long_tracks) {
  return std::ranges::any_of(long_tracks, [&](const auto& other) {
    return other->covers(track.start(), track.first()) || other->covers(track.end(), track.last());
  });
}

/// The person, absent until `track` begins, whom it most resembles.
Track* reidentify(const Tracks& people, const Track& track, bool by_appearance) {
  const Appearance appearance = track.appearance();
  Track* best = nullptr;
  double least = 1;
  const auto consider = [&](Track& person, double cost) {
    if (cost < least) best = &person, least = cost;
  };
  for (const auto& person : people) {
    const double away = track.start() - person->end();
    if (away <= 0) continue;
    if (const auto distance = appearance_distance(person->appearance(), appearance, 2);
        distance && by_appearance)
      consider(*person, *distance / kSameAppearance);
    if (away < 3 * kLongestCoast)
      consider(*person, association_cost(*person, track.start(), track.first(), appearance));
  }
  return best;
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
      const double cost =
          association_cost(*active_[t], time, detections[d], detections[d].appearance());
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
  ended_.clear();
  for (const auto& track : active_) track->keep_last();
}

Tracks Tracker::people(double least_seconds) {
  Tracks tracks = std::exchange(ended_, {}), long_tracks, people;
  std::ranges::move(std::exchange(active_, {}), std::back_inserter(tracks));
  std::ranges::stable_sort(tracks, {}, &Track::start);
  std::ranges::copy_if(tracks, std::back_inserter(long_tracks), is_long);
  // Judged before any is joined to another.
  std::vector<bool> lasts;
  for (const auto& track : tracks) {
    runtime::checkpoint();
    lasts.push_back(track->end() - track->found() >= least_seconds &&
                    (is_long(track) || !is_duplicate(*track, long_tracks)));
  }
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    runtime::checkpoint();
    if (Track* earlier = reidentify(people, *tracks[i], lasts[i])) {
      earlier->join(*tracks[i]);
    } else if (lasts[i]) {
      people.push_back(tracks[i]);
    }
  }
  std::ranges::stable_sort(people, std::greater(), &Track::prominence);
  return people;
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
