#include "capture/src/lift/views/joining.hpp"

#include <Eigen/Geometry>

#include "capture/src/lift/views/agreement.hpp"
#include "capture/src/lift/views/bundle_adjustment.hpp"
#include "capture/src/lift/views/matching.hpp"
#include "limbwise/body/swing.hpp"
#include "limbwise/lift/ground.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

constexpr double kSpoilt = 0.2;  // Seconds over which the network spreads a frame that is no body.
constexpr Adjustment kFine{6, 120};
// By how much the person may contradict a calibration: in a camera's turn, in degrees, and in
// `place_gap`. Simulated takes with a true calibration stay within these.
constexpr double kWorstTurn = 20, kWorstGap = 0.06;

/// The shot's runs without the frames whose keypoints form no body, which would spoil other views.
std::vector<body::Run> runs_with_body(const Shot& shot, const Clip& clip) {
  const auto statuses = shot.frames.of(clip.result.statuses);
  std::vector<body::Run> runs;
  const body::Times times = shot.frames.of(clip.sequence.times);
  for (const body::Run& run : shot.runs) {
    for (std::size_t first = run.first, end = first; first < run.end; first = ++end) {
      while (end < run.end && statuses[end] != Statuses{}) ++end;
      body::Run kept{first, end};
      const double from = first > run.first ? times[first - 1] + kSpoilt : -INFINITY;
      const double until = end < run.end ? times[end] - kSpoilt : INFINITY;
      while (kept.size() > 0 && times[kept.first] < from) ++kept.first;
      while (kept.size() > 0 && times[kept.end - 1] > until) --kept.end;
      if (kept.size() > 0) runs.push_back(kept);
    }
  }
  return runs;
}

/// Levels the longest shot as lifting it alone would, and makes a track of it if it is steady.
void find_track(Subject& subject) {
  Clip& clip = subject.clip;
  auto& shots = clip.sequence.shots;
  const auto shown = [&](const Shot& shot) {
    std::size_t frames = 0;
    for (const body::Run& run : runs_with_body(shot, clip)) frames += run.size();
    return frames;
  };
  subject.shot_number = std::ranges::max_element(shots, {}, shown) - shots.begin();
  Shot& shot = subject.shot();
  require(shown(shot) > 0, "the keypoints do not form a body in any frame");
  const body::Times times = shot.frames.of(clip.sequence.times);
  const auto estimates = shot.frames.of(clip.estimates);
  std::vector<body::Pose> poses(times.size(), body::Pose::Constant(NAN));
  for (const body::Run& run : shot.runs) {
    std::ranges::transform(run.of(estimates), &poses[run.first], &Estimate::pose);
  }
  if (!shot.is_steady ||
      (shot.is_steadied && camera_travels(times, shot.runs, estimates, poses,
                                          shot.frames.of(clip.result.viewpoints)))) {
    return;
  }
  const Eigen::Vector3d up = find_up(times, estimates, poses);
  for (const body::Run& run : shot.runs) {
    for (std::size_t t = run.first; t < run.end; ++t) lean_to_suit(up, estimates[t], poses[t]);
  }
  // Steadying and the other shots rest on the focal length, so it must then stay.
  const bool may_zoom = !shot.is_steadied && shots.size() == 1;
  subject.track = Track{times, estimates, runs_with_body(shot, clip), up,
                        may_zoom ? clip.result.focal_spread : 0};
}

/// A view that is yet to join, and the best that it has found among those that have.
struct Applicant {
  std::size_t view, person = 0, partner = 0;
  Match match = {};
};

void try_partner(const Recording& recording, std::span<const Subject> people,
                 std::span<const Member> members, Applicant& applicant) {
  if (applicant.match.verdict == Match::Verdict::kSameTake && applicant.match.is_whole) return;
  const Station& partner = members.back().station;
  for (std::size_t person = 0; person < people.size(); ++person) {
    if (!people[person].track) continue;
    const auto offset =
        recording.offset ? std::optional(*recording.offset - partner.offset) : std::nullopt;
    const Match match = match_tracks(*partner.track, *people[person].track, offset);
    if (match.is_better_than(applicant.match)) {
      applicant = {applicant.view, person, members.size() - 1, match};
    }
  }
}

std::string refusal(const Recording& recording, const std::string& other, const Match& best) {
  const std::string at = recording.offset ? " at the offset given" : "";
  const std::string unlike = recording.name + " is not of the same take as " + other + at + ": ";
  switch (best.verdict) {
    case Match::Verdict::kMirrored:
      return recording.name + " is a mirror image of " + other +
             ": say which of them a selfie camera filmed (--mirrored, or mirror=True)";
    case Match::Verdict::kAmbiguous:
      return recording.name + " matches only a part of " + other +
             ", at more than one repetition: if they are of the same take, give its offset";
    case Match::Verdict::kUnlike:
      return unlike + "nobody in it moves as the person there does";
    default:
      return unlike + "they do not show the person together for a second";
  }
}

std::vector<Station> stations_of(std::span<const Member> members) {
  std::vector<Station> stations;
  for (const Member& member : members) stations.push_back(member.station);
  return stations;
}

void adjust_members(std::span<Member> members, const Adjustment& adjustment) {
  std::vector<Station> stations = stations_of(members);
  adjust(stations, adjustment);
  for (std::size_t m = 0; m < members.size(); ++m) members[m].station = stations[m];
}

/// Moves the cameras to where a calibration has them, if the person bears that out.
void use_poses(std::span<const Recording> recordings, Rig& rig) {
  const auto confirm = [&](std::size_t m, bool is_borne_out) {
    if (is_borne_out) return;
    throw InputError("the calibration does not have " + recordings[rig.members[m].view].name +
                     " where it stood beside " + recordings[0].name +
                     ": a camera was moved since, or they are in another order");
  };
  const body::Placement& first = *recordings[0].pose;
  const std::vector<Station> found = stations_of(rig.members);
  double theirs = 0, ours = 0;
  for (std::size_t m = 1; m < found.size(); ++m) {
    const body::Placement& pose = *recordings[rig.members[m].view].pose;
    Station& given = rig.members[m].station;
    given.rotation = first.rotation * pose.rotation.transpose();
    given.position = first.translation - given.rotation * pose.translation;
    const double miss = Eigen::AngleAxisd(given.rotation * found[m].rotation.transpose()).angle();
    confirm(m, body::kDegrees * miss < kWorstTurn && given.position.dot(found[m].position) > 0);
    theirs += given.position.norm(), ours += found[m].position.norm();
  }
  for (Member& member : rig.members) member.station.position *= ours / theirs;
  adjust_members(rig.members, {kFine.iterations, kFine.moments, true});
  // A camera that has turned a little passes the test above, yet changes all lengths.
  for (std::size_t m = 1; m < found.size(); ++m) {
    for (const Member& earlier : std::span(rig.members).first(m)) {
      confirm(m, place_gap(earlier.station, rig.members[m].station) < kWorstGap);
    }
  }
  // The solver's lengths are those of the network's person.
  const double size = rig.members[0].station.size;
  for (Member& member : rig.members) member.station.size /= size, member.station.position /= size;
  rig.unit = size * theirs / ours;
}

}  // namespace

const Statuses& Subject::statuses_at(double time) const {
  const body::Times times = clip.sequence.times;
  std::size_t row = std::ranges::lower_bound(times, time) - times.begin();
  if (row == times.size() || (row > 0 && time - times[row - 1] < times[row] - time)) --row;
  return clip.result.statuses[row];
}

std::vector<std::vector<Subject>> subjects_of(const Network& network,
                                              std::span<const Recording> recordings) {
  std::vector<std::vector<Subject>> subjects(recordings.size());
  std::vector<std::string> faults(recordings.size());
  runtime::parallel_for(recordings.size(), [&](std::size_t v) {
    const auto& people = recordings[v].people;
    subjects[v].resize(people.size());
    std::size_t failed = 0;
    for (std::size_t p = 0; p < people.size(); ++p) {
      try {
        Clip& clip = subjects[v][p].clip;
        clip = read_clip(network, people[p].map, people[p].keypoints, people[p].options);
        estimate_clip(network, people[p].options, clip);
        find_track(subjects[v][p]);
      } catch (const InputError& error) {
        if (++failed == people.size()) faults[v] = recordings[v].name + ": " + error.what();
      }
    }
  });
  for (const std::string& fault : faults) require(fault.empty(), fault.c_str());
  return subjects;
}

Rig join_views(std::span<const Recording> recordings, std::span<std::vector<Subject>> subjects) {
  Rig rig;
  auto& members = rig.members;
  if (!subjects[0][0].track) return rig;
  members.push_back({0, 0, &subjects[0][0], {&*subjects[0][0].track}});
  std::vector<Applicant> applicants;
  for (std::size_t v = 1; v < recordings.size(); ++v) {
    if (std::ranges::any_of(subjects[v], [](auto& one) { return one.track.has_value(); })) {
      applicants.push_back({v});
    }
  }
  // The surest joins first. One that shares little with the first view may match another.
  while (!applicants.empty()) {
    for (Applicant& one : applicants)
      try_partner(recordings[one.view], subjects[one.view], members, one);
    const auto best =
        std::ranges::min_element(applicants, &Match::is_better_than, &Applicant::match);
    const Match& match = best->match;
    if (match.verdict != Match::Verdict::kSameTake) {
      throw InputError(
          refusal(recordings[best->view], recordings[members[best->partner].view].name, match));
    }
    Subject& subject = subjects[best->view][best->person];
    subject.track->keep(match.from, match.to);
    const Station& partner = members[best->partner].station;
    Station station{&*subject.track};
    station.offset = partner.offset + match.offset;
    superimpose(partner, station, shared_times(partner, station, kFine.moments));
    members.push_back({best->view, best->person, &subject, station,
                       std::isfinite(match.from) || std::isfinite(match.to)});
    applicants.erase(best);
  }
  if (members.size() < 2) return rig;
  std::ranges::sort(members, {}, &Member::view);
  adjust_members(members, kFine);
  if (recordings[0].pose) use_poses(recordings, rig);
  return rig;
}

}  // namespace limbwise::lift
