#include "limbwise/lift/lift.hpp"

#include <Eigen/Geometry>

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

/// The frames of a clip as rays, and the runs of them that show the person.
struct RaySequence {
  body::Times times;
  std::vector<Observation> rays;
  std::vector<Run> runs;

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

RaySequence to_rays(const KeypointMap& map, const Keypoints& keypoints, const body::Lens& lens) {
  const std::size_t count = keypoints.times.size();
  body::check_times(keypoints.times);
  require(keypoints.xy.size() == 2 * count * map.size() &&
              (keypoints.confidence.empty() || keypoints.confidence.size() == count * map.size()),
          "the keypoints, their names and their times differ in number");
  RaySequence sequence{keypoints.times, std::vector<Observation>(count), {}};
  runtime::parallel_each(count, kFramesInTask, [&](std::size_t t) {
    const double* confidence =
        keypoints.confidence.empty() ? nullptr : &keypoints.confidence[t * map.size()];
    sequence.rays[t] = map.rays(keypoints.xy.data() + 2 * t * map.size(), confidence, lens);
  });
  sequence.runs = body::find_runs(sequence.times, kLongestAbsence,
                                  [&](std::size_t t) { return shows_person(sequence.rays[t]); });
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
  return {best.of(sequence.times), {rays.begin(), rays.end()}, {{0, best.size()}}};
}

std::vector<Estimate> first_estimates(const Network& network, const RaySequence& sequence,
                                      const Options& options, int passes) {
  std::vector<Estimate> estimates(sequence.times.size());
  for_runs(sequence.runs, [&](const Run& run) {
    const auto times = run.of(sequence.times);
    const auto rays = run.of(sequence.rays);
    const auto found = run.of(estimates);
    estimate_run(network, times, rays, options.from_detector, passes, found);
    if (options.camera_moves) {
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

/// Which way is up in the camera's frame, and the floor's height along it.
struct Floor {
  Eigen::Vector3d up;
  double height;
};

/// Solves again with the feet planted, and shifts each frame onto one floor.
Floor put_on_floor(Problem problem, const std::vector<Run>& runs, const Options& options,
                   Result& result) {
  const Ground ground = find_ground(problem.times, runs, problem.estimates, result.statuses,
                                    result.poses, problem.up);
  problem.up = ground.up;
  // The estimates no longer show where a moving camera's poses are, so those are only shifted.
  if (!options.camera_moves) {
    problem.support = ground.support;
    result.solver = solve_runs(problem, runs, options.iterations, result.poses);
    result.contacts.resize(result.poses.size());
  }
  for (const Run& run : runs) {
    for (std::size_t t = run.first; t < run.end; ++t) {
      for (int f = 0; f < kFootJoints && !options.camera_moves; ++f) {
        const Eigen::Vector3d anchor = ground.support[t].anchors.col(f).cast<double>();
        result.contacts[t][f] =
            (result.poses[t].col(kFirstFootJoint + f) - anchor).norm() < kPlantedWithin &&
            result.statuses[t][kFirstFootJoint + f] != Status::kMissing;
      }
      clear_floor(result.poses[t], ground.support[t], problem.up);
      result.poses[t].colwise() += ground.shifts[t];
    }
  }
  return {ground.up, ground.floor};
}

/// Fills the poses, in the camera's frame and at the person's height.
Floor lift_learnt(const Network& network, const RaySequence& sequence, const Options& options,
                  Result& result) {
  const auto& [times, _, runs] = sequence;
  const auto estimates = first_estimates(network, sequence, options, options.passes);
  Problem problem{times, estimates, estimate_bone_lengths(sequence, estimates)};
  problem.residuals = options.residuals;
  for (const Run& run : runs) {
    std::ranges::transform(run.of(estimates), &result.poses[run.first], &Estimate::pose);
  }
  result.solver = solve_runs(problem, runs, (options.iterations + 1) / 2, result.poses);
  const Eigen::Vector3d up = problem.up = find_up(times, estimates, result.poses);
  if (options.camera_moves) {
    for (const Run& run : runs) {
      hold_in_place(run.of(times), run.of(estimates), up,
                    estimates[runs[0].first].pelvis().cast<double>(), run.of(result.poses));
    }
  }
  const Floor floor = options.residuals & kFloor ? put_on_floor(problem, runs, options, result)
                                                 : Floor{up, find_floor(up, result.poses, 1)};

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
  return {floor.up, scale * floor.height};
}

Floor lift_as_paper(const RaySequence& sequence, const Options& options, Result& result) {
  lift_by_chain(sequence.rays, options.height, result.poses);
  const Eigen::Vector3d up = -Eigen::Vector3d::UnitY();
  return {up, find_floor(up, result.poses, options.height / kModelStature)};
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
  RaySequence sequence = to_rays(map, keypoints, result.lens);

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
    sequence.zoom(usual.pixels / found.pixels);
    result.lens.focal.setConstant(found.pixels);
    result.focal_spread = found.spread;
  }

  result.poses.assign(sequence.times.size(), Pose::Constant(NAN));
  const Floor floor = options.method == Method::kPaper
                          ? lift_as_paper(sequence, options, result)
                          : lift_learnt(network, sequence, options, result);
  const auto first =
      std::ranges::find_if(result.poses, [](auto& pose) { return pose.allFinite(); });
  require(first != result.poses.end(), "the keypoints do not form a body in any frame");
  result.placement = place_camera(floor.up, floor.height, body::kPelvis.in(*first));
  runtime::parallel_each(result.poses.size(), kFramesInTask, [&](std::size_t t) {
    result.poses[t] = result.placement.to_world(result.poses[t]);
    blank_missing(result.statuses[t], result.poses[t],
                  result.margins.empty() ? nullptr : &result.margins[t]);
  });
  return result;
}

}  // namespace limbwise::lift
