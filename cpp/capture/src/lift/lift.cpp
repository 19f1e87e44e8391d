#include "limbwise/lift/lift.hpp"

#include <Eigen/Geometry>

#include "limbwise/body/shots.hpp"
#include "limbwise/lift/focal_length.hpp"
#include "limbwise/lift/ground.hpp"
#include "limbwise/lift/outliers.hpp"
#include "limbwise/lift/paper_chain.hpp"
#include "limbwise/lift/ray_fusion.hpp"
#include "limbwise/lift/side_repair.hpp"
#include "limbwise/lift/smoother.hpp"
#include "limbwise/lift/support.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {
namespace {

using body::Pose;
using body::Run;

constexpr std::size_t kFramesInTask = 1024;
constexpr std::size_t kFocalFrames = 300;
constexpr double kPlantedWithin = 0.004;  // Metres from its anchor.
constexpr int kFocalSteps = 2;
constexpr double kFocalEvidence = 0.05;  // The solver's terms are far from independent.

/// The frames between two cuts.
struct Shot {
  Run frames;
  std::vector<Run> runs;  ///< Counted from its first frame.
  /// Whether its rays are those of a camera that stands still, be it a real or a steadied one.
  bool is_steady;
  bool is_steadied = false;
  /// Which way is up in the camera's frame, and the floor's height along it.
  Eigen::Vector3d up = -Eigen::Vector3d::UnitY();
  double floor = 0;
};

/// The frames of a clip as rays, and the runs of them that show the person.
struct RaySequence {
  body::Times times;
  std::vector<Observation> rays;
  std::vector<Run> runs;
  std::vector<Shot> shots = {};  ///< Those that show the person.

  const Shot& shot_at(std::size_t t) const {
    return *std::ranges::upper_bound(shots, t, {},
                                     [](const Shot& shot) { return shot.frames.end; });
  }
  void zoom(float factor) {
    for (auto& frame : rays) frame.xy *= factor;
  }
};

/// Long runs use the threads within themselves; short ones share them.
template <class Visit>
void for_runs(const std::vector<Run>& runs, Visit visit) {
  const auto is_long = [](const Run& run) { return run.size() > 2 * kFramesInTask; };
  for (const Run& run : runs) {
    if (is_long(run)) visit(run);
  }
  runtime::parallel_for(runs.size(), [&](std::size_t i) {
    if (!is_long(runs[i])) visit(runs[i]);
  });
}

void find_shots(std::span<const double> cuts, bool camera_moves, RaySequence& sequence) {
  const body::Times times = sequence.times;
  for (const Run& frames : body::shots_of(times, cuts)) {
    const std::size_t first = frames.first;
    const auto runs = body::find_runs(frames.of(times), kLongestAbsence, [&](std::size_t t) {
      return shows_person(sequence.rays[first + t]);
    });
    for (const Run& run : runs) sequence.runs.push_back({first + run.first, first + run.end});
    if (!runs.empty()) sequence.shots.push_back({frames, runs, !camera_moves});
  }
}

/// Takes the camera's movement out of the real camera's rays, in each shot whose path allows it.
void steady_shots(std::span<const BackgroundMove> path, double focal, RaySequence& sequence,
                  std::span<Viewpoint> viewpoints) {
  if (path.empty()) return;
  std::ranges::fill(viewpoints, Viewpoint{});
  for (Shot& shot : sequence.shots) {
    const Run& frames = shot.frames;
    shot.is_steady = shot.is_steadied =
        follow_camera(frames.of(path), focal, frames.of(sequence.rays), frames.of(viewpoints));
    for (std::size_t t = frames.first; t < frames.end; ++t) steady(viewpoints[t], sequence.rays[t]);
  }
}

RaySequence to_rays(const KeypointMap& map, const Keypoints& keypoints, const body::Lens& lens,
                    bool camera_moves) {
  const std::size_t count = keypoints.times.size();
  body::check_times(keypoints.times);
  require(keypoints.xy.size() == 2 * count * map.size() &&
              (keypoints.confidence.empty() || keypoints.confidence.size() == count * map.size()) &&
              (keypoints.camera_path.empty() || keypoints.camera_path.size() == count),
          "the keypoints, their names and their times differ in number");
  RaySequence sequence{keypoints.times, std::vector<Observation>(count), {}};
  runtime::parallel_each(count, kFramesInTask, [&](std::size_t t) {
    const double* confidence =
        keypoints.confidence.empty() ? nullptr : &keypoints.confidence[t * map.size()];
    sequence.rays[t] = map.rays(keypoints.xy.data() + 2 * t * map.size(), confidence, lens);
  });
  find_shots(keypoints.cuts, camera_moves, sequence);
  require(!sequence.runs.empty(), "no frame shows a person: each needs three joints of the body");
  return sequence;
}

/// The stretch of at most `kFocalFrames` in which the person's distance and bearing vary most.
RaySequence focal_excerpt(const RaySequence& sequence) {
  Run best = sequence.runs[0];
  double best_change = -1;
  for (const Run& run : sequence.runs) {
    for (std::size_t first = run.first; first < run.end; first += kFocalFrames / 2) {
      const Run stretch{first, std::min(first + kFocalFrames, run.end)};
      Eigen::AlignedBox2f visited;
      for (const Observation& frame : stretch.of(sequence.rays)) {
        if (frame.seen(body::kLeftHip)) visited.extend(frame.xy.col(body::kLeftHip));
      }
      const double change =
          stretch.size() * (0.05 + (visited.isEmpty() ? 0 : visited.sizes().sum()));
      if (change > best_change && shows_person(sequence.rays[first])) {
        best = stretch;
        best_change = change;
      }
    }
  }
  const auto rays = best.of(sequence.rays);
  const Run all{0, best.size()};
  const Shot shot{all, {all}, sequence.shot_at(best.first).is_steady};
  return {best.of(sequence.times), {rays.begin(), rays.end()}, {all}, {shot}};
}

std::vector<Estimate> first_estimates(const Network& network, const RaySequence& sequence,
                                      const Options& options, int passes) {
  std::vector<Estimate> estimates(sequence.times.size());
  for_runs(sequence.runs, [&](const Run& run) {
    const auto times = run.of(sequence.times);
    const auto rays = run.of(sequence.rays);
    const auto found = run.of(estimates);
    estimate_run(network, times, rays, options.from_detector, passes, found);
    if (!sequence.shot_at(run.first).is_steady) {
      for (auto& estimate : found) estimate.contact = 0;
    }
    const double jitter = keypoint_jitter(times, rays, found);
    RayFusion(options.from_detector, run.size()).fuse(times, rays, jitter, found);
    PathSmoother(run.size()).smooth(times, jitter, found);
  });
  return estimates;
}

BodyLengths estimate_bone_lengths(const RaySequence& sequence,
                                  std::span<const Estimate> estimates) {
  BoneLengthEstimator bones;
  for (const Run& run : sequence.runs) {
    const std::size_t stride = 1 + run.size() / 4000;
    for (std::size_t t = run.first; t < run.end; t += stride) {
      bones.add(estimates[t],
                stride * body::frame_span(run.of(sequence.times), t - run.first, 0.1));
    }
  }
  return bones.lengths();
}

Focal estimate_focal(const Network& network, const RaySequence& sequence, const Options& options,
                     const Focal& usual) {
  if (options.method == Method::kPaper) {
    return fit_focal(usual, [&](double pixels) {
      RaySequence trial = sequence;
      trial.zoom(usual.pixels / pixels);
      std::vector<Pose> poses(trial.rays.size());
      return lift_by_chain(trial.rays, options.height, poses);
    });
  }
  const RaySequence excerpt = focal_excerpt(sequence);
  const auto estimates = first_estimates(network, excerpt, options, 1);
  return fit_focal(usual, [&](double pixels) {
    std::vector<Estimate> trial;
    std::vector<Pose> poses;
    for (const auto& estimate : estimates) {
      poses.push_back(trial.emplace_back(refocused(estimate, pixels / usual.pixels)).pose());
    }
    Problem problem{excerpt.times, trial, estimate_bone_lengths(excerpt, trial)};
    problem.residuals = kReprojection | kContact;
    return kFocalEvidence * solve_run(problem, kFocalSteps, poses).last_cost;
  });
}

/// Solves each of the runs of `whole`, which has every frame of the clip.
Summary solve_runs(const Problem& whole, const std::vector<Run>& runs, int iterations,
                   std::span<Pose> poses) {
  std::vector<Summary> summaries(runs.size());
  for_runs(runs, [&](const Run& run) {
    summaries[&run - runs.data()] = solve_in_windows(whole.part(run), iterations, run.of(poses));
  });
  for (std::size_t i = 1; i < runs.size(); ++i) summaries[0].merge(summaries[i]);
  return summaries[0];
}

/// Solves a shot again with the feet planted, and shifts each frame onto one floor.
void put_on_floor(Problem problem, Shot& shot, const Options& options, Result& result) {
  const auto poses = shot.frames.of(result.poses);
  const auto statuses = shot.frames.of(result.statuses);
  const Ground ground =
      find_ground(problem.times, shot.runs, problem.estimates, statuses, poses, shot.up);
  problem.up = shot.up = ground.up;
  shot.floor = ground.floor;
  // The estimates no longer show where poses that are held in place are, so those are only shifted.
  if (shot.is_steady) {
    problem.support = ground.support;
    const Summary summary = solve_runs(problem, shot.runs, options.iterations, poses);
    if (result.contacts.empty()) {
      result.solver = summary;
    } else {
      result.solver.merge(summary);
    }
    result.contacts.resize(result.poses.size());
  }
  for (const Run& run : shot.runs) {
    for (std::size_t t = run.first; t < run.end; ++t) {
      for (int f = 0; f < kFootJoints && shot.is_steady; ++f) {
        const Eigen::Vector3d anchor = ground.support[t].anchors.col(f).cast<double>();
        result.contacts[shot.frames.first + t][f] =
            (poses[t].col(kFirstFootJoint + f) - anchor).norm() < kPlantedWithin &&
            statuses[t][kFirstFootJoint + f] != Status::kMissing;
      }
      clear_floor(poses[t], ground.support[t], problem.up);
      poses[t].colwise() += ground.shifts[t];
      if (result.viewpoints.empty()) continue;
      result.viewpoints[shot.frames.first + t].move_with(Eigen::Matrix3d::Identity(),
                                                         ground.shifts[t]);
    }
  }
}

/// Finds a shot's up and floor. `problem` has the shot's frames.
void level(const Problem& problem, Shot& shot, const Options& options, Result& result) {
  const auto [times, estimates] = std::pair(problem.times, problem.estimates);
  const auto poses = shot.frames.of(result.poses);
  if (shot.is_steadied) {
    shot.is_steady =
        !camera_travels(times, shot.runs, estimates, poses, shot.frames.of(result.viewpoints));
  }
  shot.up = find_up(times, estimates, poses);
  if (!shot.is_steady) {
    const Eigen::Vector3d anchor = estimates[shot.runs[0].first].pelvis().cast<double>();
    const auto viewpoints = shot.frames.of(result.viewpoints);
    for (const Run& run : shot.runs) {
      hold_in_place(run.of(times), run.of(estimates), shot.up, anchor, run.of(poses),
                    run.of(viewpoints));
    }
  }
  if (options.residuals & kFloor) return put_on_floor(problem, shot, options, result);
  shot.floor = find_floor(shot.up, poses, 1);
}

/// Fills the poses, in the camera's frame and at the person's height.
void lift_learnt(const Network& network, RaySequence& sequence, const Options& options,
                 Result& result) {
  const auto& runs = sequence.runs;
  const auto estimates = first_estimates(network, sequence, options, options.passes);
  Problem problem{sequence.times, estimates, estimate_bone_lengths(sequence, estimates)};
  problem.residuals = options.residuals;
  for (const Run& run : runs) {
    std::ranges::transform(run.of(estimates), &result.poses[run.first], &Estimate::pose);
  }
  result.solver = solve_runs(problem, runs, (options.iterations + 1) / 2, result.poses);
  for (Shot& shot : sequence.shots) level(problem.part(shot.frames), shot, options, result);

  double total = 0, counted = 0;
  for (const Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; t += 1 + run.size() / 200, ++counted) {
      total += body::stature(result.poses[t]);
    }
  }
  const double scale = scale_to_height(total / counted, options.height);
  result.margins.assign(estimates.size(), JointMargins::Constant(NAN));
  result.link_spreads.assign(estimates.size(), body::LinkSpreads::Constant(NAN));
  runtime::parallel_each(estimates.size(), kFramesInTask, [&](std::size_t t) {
    if (std::isnan(result.poses[t](0, 0))) return;
    result.poses[t] *= scale;
    result.margins[t] = joint_margins(estimates[t], scale, result.focal_spread);
    result.link_spreads[t] = link_spreads(estimates[t], scale);
  });
  for (Shot& shot : sequence.shots) shot.floor *= scale;
  for (Viewpoint& viewpoint : result.viewpoints) viewpoint.placement.translation *= scale;
}

void lift_as_paper(RaySequence& sequence, const Options& options, Result& result) {
  lift_by_chain(sequence.rays, options.height, result.poses);
  for (Shot& shot : sequence.shots) {
    const auto poses = shot.frames.of(result.poses);
    shot.floor = find_floor(shot.up, poses, options.height / kModelStature);
  }
}

/// Turns each shot into the world. All cameras stand over the first one's spot, which is right for
/// the commonest cut: time left out of one recording.
void to_world(const std::vector<Shot>& shots, Result& result) {
  std::optional<Eigen::Vector3d> spot;
  for (const Shot& shot : shots) {
    const auto poses = shot.frames.of(result.poses);
    const auto first = std::ranges::find_if(poses, [](auto& pose) { return pose.allFinite(); });
    if (first == poses.end()) {
      std::ranges::fill(shot.frames.of(result.statuses), Statuses{});
      continue;
    }
    body::Placement placement = place_camera(shot.up, shot.floor, body::kPelvis.in(*first));
    const Eigen::Vector3d own = -placement.rotation.transpose() * placement.translation;
    if (spot) {
      placement.translation = -placement.rotation * Eigen::Vector3d(spot->x(), own.y(), spot->z());
    } else {
      spot = own, result.placement = placement;
    }
    const Eigen::Matrix3d turn = placement.rotation.transpose();
    runtime::parallel_each(poses.size(), kFramesInTask, [&](std::size_t i) {
      const std::size_t t = shot.frames.first + i;
      poses[i] = placement.to_world(poses[i]);
      blank_missing(result.statuses[t], poses[i],
                    result.margins.empty() ? nullptr : &result.margins[t]);
      if (result.viewpoints.empty()) return;
      result.viewpoints[t].move_with(turn, -turn * placement.translation);
    });
  }
  require(spot.has_value(), "the keypoints do not form a body in any frame");
}

}  // namespace

void Options::validate() const {
  require((image_size.array() >= 1).all() && image_size.allFinite(),
          "the image size must be positive");
  check_fields(*this);
  if (!lens) return;
  const double longer = image_size.maxCoeff();
  require(
      (lens->focal.array() >= 0.1 * longer).all() && (lens->focal.array() <= 100 * longer).all(),
      "the focal length must be in pixels, from 0.1 to 100 times the image's longer side");
  require(lens->centre.allFinite(), "the principal point must be finite");
}

body::Lens Options::first_lens() const {
  const double usual = usual_focal(image_size.x(), image_size.y()).pixels;
  return lens.value_or(body::Lens{{usual, usual}, image_size / 2});
}

Result lift(const Network& network, const KeypointMap& map, const Keypoints& keypoints,
            const Options& options) {
  options.validate();
  const Focal usual = usual_focal(options.image_size.x(), options.image_size.y());
  Result result;
  result.lens = options.first_lens();
  RaySequence sequence = to_rays(map, keypoints, result.lens, options.camera_moves);
  if (options.camera_moves || !keypoints.camera_path.empty() || !keypoints.cuts.empty()) {
    result.viewpoints.resize(sequence.times.size());
  }
  steady_shots(keypoints.camera_path, result.lens.focal.mean(), sequence, result.viewpoints);

  result.statuses.resize(sequence.times.size());
  for (const Run& run : sequence.runs) {
    if (options.repair_sides) {
      result.repaired_frames += repair_sides(run.of(sequence.times), run.of(sequence.rays));
    }
    reject_outliers(run.of(sequence.times), run.of(sequence.rays));
    find_statuses(run.of(sequence.times), run.of(sequence.rays), options.longest_gap,
                  run.of(result.statuses));
  }
  if (!options.lens) {
    const Focal found = estimate_focal(network, sequence, options, usual);
    // The same moves of the background are other turns for another lens.
    for (std::size_t t = 0; t < keypoints.camera_path.size(); ++t) {
      unsteady(result.viewpoints[t], sequence.rays[t]);
    }
    sequence.zoom(usual.pixels / found.pixels);
    steady_shots(keypoints.camera_path, found.pixels, sequence, result.viewpoints);
    result.lens.focal.setConstant(found.pixels);
    result.focal_spread = found.spread;
  }

  result.poses.assign(sequence.times.size(), Pose::Constant(NAN));
  if (options.method == Method::kPaper) {
    lift_as_paper(sequence, options, result);
  } else {
    lift_learnt(network, sequence, options, result);
  }
  to_world(sequence.shots, result);
  return result;
}

}  // namespace limbwise::lift
