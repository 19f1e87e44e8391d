#include "limbwise/tracking/identity.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/runtime/interruption.hpp"

namespace limbwise::tracking {
namespace {

constexpr double kSameMoment = 0.2, kCompareEvery = 0.1;  // seconds
/// Seconds of absence after which someone's last place tells nothing.
constexpr double kLongestGap = 2.1;
/// Seconds of a track from which its colours are trusted to tell it from another.
constexpr double kSettledLook = 1.5;
/// Costs. Each is under 1, but yields to a person with better evidence.
constexpr double kOnTheSpotCost = 0.7, kUnknownLookCost = 0.9;
/// A film mostly goes on with the same person after a cut, in another light and from another side.
constexpr double kLookSlackAtCut = 1.6;

bool is_cut_between(std::span<const double> cuts, double a, double b) {
  const auto next = std::ranges::lower_bound(cuts, std::min(a, b));
  return next != cuts.end() && *next < std::max(a, b);
}

/// The seconds for which two tracks are seen at one time.
struct Company {
  double apart = 0, on_one_body = 0;

  /// Two readings of one body drift apart now and then.
  bool are_two() const { return apart > 0.25 + 0.3 * on_one_body; }
};

Company company_of(const Track& person, const Track& track, std::span<const double> cuts) {
  Company company;
  const auto& times = track.times();
  const double end = person.end() + kSameMoment;
  double compared = -INFINITY;
  for (auto at = std::ranges::lower_bound(times, person.start() - kSameMoment);
       at != times.end() && *at <= end; ++at) {
    if (*at - compared < kCompareEvery) continue;
    const std::size_t nearest = person.nearest(*at);
    const double then = person.times()[nearest];
    if (std::abs(then - *at) > kSameMoment || is_cut_between(cuts, then, *at)) continue;
    const double step = std::isinf(compared) ? kCompareEvery : *at - compared;
    const double seconds = std::min(step, 2 * kSameMoment);
    compared = *at;
    const Detection own = track.at(at - times.begin()), other = person.at(nearest);
    if (lies_on(own, other) || lies_on(other, own)) {
      company.on_one_body += seconds;
    } else if (person.covers(*at)) {
      company.apart += seconds;
      if (company.apart > 0.25 + 0.3 * track.duration()) break;
    }
  }
  return company;
}

/// How a track follows on from a person's detection before it, or leads to the one after it.
struct Handover {
  double place_cost = INFINITY;
  bool at_cut = false;
};

Handover handover_of(const Track& person, const Track& track, std::span<const double> cuts) {
  Handover handover;
  const auto consider = [&](const Track& from, std::size_t i, const Track& to, std::size_t j) {
    const double left = from.times()[i], came = to.times()[j];
    if (came - left >= kLongestGap) return;
    if (is_cut_between(cuts, left, came)) {
      handover.at_cut = true;
      return;
    }
    const Eigen::Vector2d velocity = from.velocity() * (left == from.end());
    handover.place_cost =
        std::min(handover.place_cost, place_cost(from.at(i), velocity, came - left, to.at(j)));
  };
  const auto& times = person.times();
  if (const auto next = std::ranges::lower_bound(times, track.start()); next != times.begin())
    consider(person, next - times.begin() - 1, track, 0);
  if (const auto next = std::ranges::upper_bound(times, track.end()); next != times.end())
    consider(track, track.times().size() - 1, person, next - times.begin());
  return handover;
}

/// Under 1 if the track can be that person. One that neither `lasts` nor meets them at a cut is not
/// known by its look alone.
double identity_cost(const Track& person, const Track& track, std::span<const double> cuts,
                     bool lasts) {
  const Company company = company_of(person, track, cuts);
  if (company.are_two()) return INFINITY;
  const Handover handover = handover_of(person, track, cuts);
  const auto look = appearance_distance(person.appearance(), track.appearance());
  const double place =
      company.on_one_body > 0 ? std::min(handover.place_cost, kOnTheSpotCost) : handover.place_cost;
  const double trust = std::min(track.duration() / kSettledLook, 1.0);
  const double by_place = std::hypot(place, trust * look.value_or(0) / (2 * kSameAppearance));
  if (!(lasts || handover.at_cut) || track.first().appearance().empty()) return by_place;
  const double by_look = look ? *look / kSameAppearance : kUnknownLookCost;
  return std::min(by_place, by_look / (handover.at_cut ? kLookSlackAtCut : 1));
}

/// Whether the track is a body that was read into a part of the person, such as a shoe.
bool is_part_of(const Track& person, const Track& track, std::span<const double> cuts) {
  const Company company = company_of(person, track, cuts);
  return company.on_one_body > 0 && !company.are_two() &&
         2 * track.usual_size() < person.at(person.nearest(track.start())).size();
}

}  // namespace

Tracks people_of(Tracks tracks, std::span<const double> cuts, double least_seconds) {
  // A short track may link two long ones, which the next round then merges.
  for (std::size_t before = tracks.size() + 1; tracks.size() < before;) {
    before = tracks.size();
    std::ranges::stable_sort(tracks, std::greater(), &Track::exposure);
    Tracks people;
    for (const auto& track : tracks) {
      runtime::checkpoint();
      const bool lasts = track->end() - track->found() >= least_seconds;
      Track* owner = nullptr;
      double least = 1;
      for (const auto& person : people) {
        if (const double cost = identity_cost(*person, *track, cuts, lasts); cost < least)
          owner = person.get(), least = cost;
      }
      if (owner && !is_part_of(*owner, *track, cuts)) owner->absorb(*track);
      if (!owner && lasts) people.push_back(track);
    }
    tracks = std::move(people);
  }
  std::ranges::stable_sort(tracks, std::greater(), &Track::prominence);
  return tracks;
}

}  // namespace limbwise::tracking
