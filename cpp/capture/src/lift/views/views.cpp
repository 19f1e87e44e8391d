#include "limbwise/lift/views.hpp"

#include <Eigen/Geometry>

#include "capture/src/lift/clip.hpp"
#include "capture/src/lift/views/fusion.hpp"
#include "capture/src/lift/views/joining.hpp"
#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/errors.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Vector3d;

constexpr double kFade = 0.4;   // Seconds.
constexpr double kInLine = 15;  // Degrees.
constexpr double kShortestPerson = 0.8,
                 kTallestPerson = 2.3;  // Metres.
// Seconds. Finding an offset takes memory for the whole span.
constexpr double kLongestSpan = 12 * 3600;

void check(std::span<const Recording> recordings) {
  require(recordings.size() >= 2 && recordings.size() <= kMaxViews, "there must be 2 to 8 views");
  require(recordings[0].people.size() == 1, "the first view must be of one person");
  require(recordings[0].offset.value_or(0) == 0, "the first view's offset must be 0");
  for (const Recording& recording : recordings) {
    if (recording.people.empty() || recording.people.size() > kMaxPeopleInView)
      throw InputError(recording.name + " must have 1 to 100 people");
    require(std::isfinite(recording.offset.value_or(0)), "an offset must be finite");
    require(recording.pose.has_value() == recordings[0].pose.has_value(),
            "either all calibrations must have a pose, or none");
    for (const Filmed& person : recording.people) {
      require(person.options.method == Method::kLearnt, "the paper's method takes one view only");
      const body::Times times = person.keypoints.times;
      if (!times.empty() && times.back() - times.front() > kLongestSpan) {
        throw InputError(recording.name +
                         ": its times must be in seconds, and span at most 12 hours");
      }
    }
  }
}

/// For each of `times`, from 0 where the station does not see the person up to 1.
std::vector<double> presence_of(const Station& station, body::Times times) {
  std::vector<double> since(times.size(), INFINITY);
  for (std::size_t t = 0; t < times.size(); ++t) {
    if (!station.track->run_at(station.own_time(times[t]))) since[t] = 0;
    if (t > 0) since[t] = std::min(since[t], since[t - 1] + times[t] - times[t - 1]);
  }
  for (std::size_t t = times.size() - 1; t-- > 0;) {
    since[t] = std::min(since[t], since[t + 1] + times[t + 1] - times[t]);
  }
  // Cubed, since even a view that counts little decides the other's depths.
  for (double& value : since) value = std::pow(std::min(value / kFade, 1.0), 3);
  return since;
}

/// Puts all views' estimates and statuses in the first's place, in the shot that they share.
void fuse_views(std::span<const Member> members, Clip& clip, Shot& shot) {
  const body::Times times = shot.frames.of(clip.sequence.times);
  std::vector<std::vector<double>> presences;
  for (const Member& member : members) presences.push_back(presence_of(member.station, times));
  std::vector<Estimate> fused(times.size());
  std::vector<Statuses> statuses(times.size());
  runtime::parallel_each(times.size(), kFramesInTask / 4, [&](std::size_t t) {
    std::array<Vote, kMaxViews> votes;
    std::size_t count = 0;
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (presences[m][t] == 0) continue;
      const Station& station = members[m].station;
      votes[count++] = {*station.at(times[t]), station.position, station.turn_spread,
                        presences[m][t]};
      const Statuses& own = members[m].subject->statuses_at(station.own_time(times[t]));
      std::ranges::transform(statuses[t], own, statuses[t].begin(), std::ranges::max);
    }
    if (count > 0) fused[t] = fuse(std::span(votes).first(count));
  });
  std::ranges::copy(fused, shot.frames.of(clip.estimates).begin());
  std::ranges::copy(statuses, shot.frames.of(clip.result.statuses).begin());

  const auto is_seen = [&](std::size_t t) {
    return std::ranges::any_of(presences, [&](const auto& presence) { return presence[t] > 0; });
  };
  shot.runs.clear();
  for (std::size_t t = 0; t < times.size(); ++t) {
    if (!is_seen(t)) continue;
    if (t == 0 || !is_seen(t - 1) || times[t] - times[t - 1] > kLongestAbsence + 1e-9) {
      shot.runs.push_back({t, t});
    }
    shot.runs.back().end = t + 1;
  }
  shot.is_fused = true;
  clip.sequence.runs.clear();
  for (const Shot& one : clip.sequence.shots) {
    for (const body::Run& run : one.runs) {
      clip.sequence.runs.push_back({one.frames.first + run.first, one.frames.first + run.end});
    }
  }
}

/// Degrees between two stations' lines of sight, usually, while `seeing` sees the person.
double angle_between(const Station& a, const Station& b, const Station& seeing) {
  std::vector<double> angles;
  for (const double time : shared_times(seeing, seeing, 50)) {
    const Vector3d pelvis = seeing.at(time)->pelvis().cast<double>();
    const Vector3d one = pelvis - a.position, other = pelvis - b.position;
    angles.push_back(body::kDegrees * std::atan2(one.cross(other).norm(), one.dot(other)));
  }
  return median(angles);
}

/// All but its place in the world.
PlacedView describe(std::span<const Member> members, std::size_t m, body::Times times) {
  const Member& member = members[m];
  const Station& station = member.station;
  const Result& own = member.subject->clip.result;
  PlacedView view;
  view.standing = member.has_moved ? Standing::kMoved : Standing::kJoined;
  for (const Member& earlier : members.first(m)) {
    const double angle = angle_between(earlier.station, station, station);
    if (!member.has_moved && std::min(angle, 180 - angle) < kInLine)
      view.standing = Standing::kTooClose;
  }
  view.person = member.person;
  view.offset = station.offset, view.drift = station.drift;
  view.start = std::max(station.rig_time(station.track->start()), times.front());
  view.end = std::min(station.rig_time(station.track->end()), times.back());
  if (view.start > view.end) view.start = view.end = NAN;
  view.angle = angle_between(members[0].station, station, station);
  view.lens = own.lens, view.lens.focal *= station.zoom;
  view.focal_spread = station.track->focal_spread > 0 ? station.zoom_spread : own.focal_spread;
  view.viewpoints = own.viewpoints;
  return view;
}

/// `first` is the first camera's place in a world whose lengths are `scale` times the rig's.
void place_in_world(const Station& station, const body::Placement& first, double scale,
                    PlacedView& view) {
  const body::Placement own = station.placement();
  view.placement = {own.rotation * first.rotation,
                    own.rotation * first.translation + scale * own.translation};
  const Eigen::Matrix3d turn = view.placement.rotation.transpose();
  for (Viewpoint& viewpoint : view.viewpoints) {
    viewpoint.move_with(turn, -turn * view.placement.translation);
  }
}

/// In metres, from a height in a calibration's unit. NaN if no usual unit makes it a person's.
double in_metres(double height) {
  for (const double unit : {1.0, 0.01, 0.001}) {
    if (height * unit > kShortestPerson && height * unit < kTallestPerson) return height * unit;
  }
  return NAN;
}

}  // namespace

ViewsResult lift_views(const Network& network, std::span<const Recording> recordings) {
  check(recordings);
  std::vector<std::vector<Subject>> subjects = subjects_of(network, recordings);
  const Rig rig = join_views(recordings, subjects);
  const Options& options = recordings[0].people[0].options;
  Subject& first = subjects[0][0];

  ViewsResult result;
  result.views.resize(recordings.size());
  for (std::size_t m = 0; m < rig.members.size(); ++m) {
    result.views[rig.members[m].view] =
        describe(rig.members, m, first.shot().frames.of(first.clip.sequence.times));
  }
  PlacedView& own = result.views[0];
  if (rig.members.size() >= 2) {
    fuse_views(rig.members, first.clip, first.shot());
    first.clip.result.lens = own.lens, first.clip.result.focal_spread = own.focal_spread;
    const double scale = solve_clip(options, first.clip);
    for (const Member& member : rig.members) {
      place_in_world(member.station, first.shot().placement, scale, result.views[member.view]);
    }
    static_cast<Result&>(result) = std::move(first.clip.result);
    result.measured_height = in_metres(options.height * rig.unit / scale);
  } else {
    // From the start, since making its track has levelled its estimates.
    const Filmed& alone = recordings[0].people[0];
    static_cast<Result&>(result) = lift(network, alone.map, alone.keypoints, options);
  }
  own.placement = result.placement, own.viewpoints = result.viewpoints;
  return result;
}

}  // namespace limbwise::lift
