// From the network's estimates to poses on a level floor.
#include "capture/src/lift/clip.hpp"
#include "limbwise/lift/ground.hpp"
#include "limbwise/lift/paper_chain.hpp"
#include "limbwise/lift/support.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

using body::Pose;
using body::Run;

constexpr double kPlantedWithin = 0.004;  // Metres from its anchor.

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

/// Finds a shot's up and floor. `problem` has the shot's frames, and views `estimates`.
void level(const Problem& problem, std::span<Estimate> estimates, Shot& shot,
           const Options& options, Result& result) {
  const body::Times times = problem.times;
  const auto poses = shot.frames.of(result.poses);
  if (shot.is_steadied && !shot.is_fused) {
    shot.is_steady =
        !camera_travels(times, shot.runs, estimates, poses, shot.frames.of(result.viewpoints));
  }
  shot.up = find_up(times, estimates, poses);
  if (shot.is_steady && !shot.is_fused && options.residuals & kFloor && options.iterations > 0) {
    for (const Run& run : shot.runs) {
      for (std::size_t t = run.first; t < run.end; ++t)
        lean_to_suit(shot.up, estimates[t], poses[t]);
    }
  } else if (!shot.is_steady) {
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
double solve_learnt(const Options& options, Clip& clip) {
  RaySequence& sequence = clip.sequence;
  Result& result = clip.result;
  auto& estimates = clip.estimates;
  const auto& runs = sequence.runs;
  Problem problem{sequence.times, estimates, estimate_bone_lengths(sequence, estimates)};
  problem.residuals = options.residuals;
  for (const Run& run : runs) {
    std::ranges::transform(run.of(estimates), &result.poses[run.first], &Estimate::pose);
  }
  result.solver = solve_runs(problem, runs, (options.iterations + 1) / 2, result.poses);
  for (Shot& shot : sequence.shots) {
    level(problem.part(shot.frames), shot.frames.of(estimates), shot, options, result);
  }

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
  return scale;
}

void solve_as_paper(RaySequence& sequence, const Options& options, Result& result) {
  lift_by_chain(sequence.rays, options.height, result.poses);
  for (Shot& shot : sequence.shots) {
    const auto poses = shot.frames.of(result.poses);
    shot.floor = find_floor(shot.up, poses, options.height / kModelStature);
  }
}

/// Turns each shot into the world. All cameras stand over the first one's spot, which is right for
/// the commonest cut: time left out of one recording.
void to_world(std::vector<Shot>& shots, Result& result) {
  std::optional<Eigen::Vector3d> spot;
  for (Shot& shot : shots) {
    const auto poses = shot.frames.of(result.poses);
    const auto first = std::ranges::find_if(poses, [](auto& pose) { return pose.allFinite(); });
    if (first == poses.end()) {
      std::ranges::fill(shot.frames.of(result.statuses), Statuses{});
      continue;
    }
    body::Placement& placement = shot.placement;
    placement = place_camera(shot.up, shot.floor, body::kPelvis.in(*first));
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

double solve_clip(const Options& options, Clip& clip) {
  clip.result.poses.assign(clip.sequence.times.size(), Pose::Constant(NAN));
  double scale = 1;
  if (options.method == Method::kPaper) {
    solve_as_paper(clip.sequence, options, clip.result);
  } else {
    scale = solve_learnt(options, clip);
  }
  to_world(clip.sequence.shots, clip.result);
  return scale;
}

}  // namespace limbwise::lift
