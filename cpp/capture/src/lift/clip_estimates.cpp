// From keypoints to what the network believes about each frame.
#include <Eigen/Geometry>
#include <atomic>

#include "capture/src/lift/clip.hpp"
#include "limbwise/body/shots.hpp"
#include "limbwise/lift/focal_length.hpp"
#include "limbwise/lift/outliers.hpp"
#include "limbwise/lift/paper_chain.hpp"
#include "limbwise/lift/ray_fusion.hpp"
#include "limbwise/lift/side_repair.hpp"
#include "limbwise/lift/smoother.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

using body::Pose;
using body::Run;

constexpr std::size_t kFocalFrames = 300;
constexpr std::size_t kSparsestDetection = 50;  // Frames. Longer straight paths are made-up motion.
constexpr int kFocalSteps = 2;
constexpr double kFocalEvidence = 0.05;  // The solver's terms are far from independent.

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

/// Detectors skip frames, and other programs fill gaps, by linear interpolation.
bool is_interpolated(const Keypoints& keypoints, std::size_t t) {
  const body::Times times = keypoints.times;
  if (t == 0 || t + 1 == times.size()) return false;
  const std::size_t width = keypoints.xy.size() / times.size();
  const double share = (times[t] - times[t - 1]) / (times[t + 1] - times[t - 1]);
  double moved = 0, off_line = 0;
  for (std::size_t i = t * width; i < (t + 1) * width; ++i) {
    const double before = keypoints.xy[i - width], move = keypoints.xy[i + width] - before;
    const double off = keypoints.xy[i] - before - share * move;
    if (std::isfinite(off)) moved += std::abs(move), off_line += std::abs(off);
  }
  return off_line < 1e-3 * moved;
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
    sequence.interpolated[t] = is_interpolated(keypoints, t);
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

/// Of the frames that were not interpolated, since the others would hide it.
double jitter_of(const RaySequence& sequence, const Run& run, std::span<const Estimate> estimates) {
  const std::size_t own = std::ranges::count(run.of(sequence.interpolated), 0);
  if (own == run.size() || own * kSparsestDetection < run.size() || own < 4) {
    return keypoint_jitter(run.of(sequence.times), run.of(sequence.rays), run.of(estimates));
  }
  std::vector<double> times;
  std::vector<Observation> rays;
  std::vector<Estimate> found;
  for (std::size_t t = run.first; t < run.end; ++t) {
    if (sequence.interpolated[t]) continue;
    times.push_back(sequence.times[t]), rays.push_back(sequence.rays[t]);
    found.push_back(estimates[t]);
  }
  return keypoint_jitter(times, rays, found);
}

/// With `statuses`, it also judges whether the keypoints form a body.
std::vector<Estimate> first_estimates(const Network& network, const RaySequence& sequence,
                                      const Options& options, int passes,
                                      std::span<Statuses> statuses = {}) {
  std::vector<Estimate> estimates(sequence.times.size());
  std::atomic<std::ptrdiff_t> majority = 0;
  for_runs(sequence.runs, [&](const Run& run) {
    const auto times = run.of(sequence.times);
    const auto rays = run.of(sequence.rays);
    const auto found = run.of(estimates);
    estimate_run(network, times, rays, options.from_detector, passes, found);
    for (std::size_t t = run.first; t < run.end && !statuses.empty(); ++t) {
      const bool is_body = forms_body(estimates[t], sequence.rays[t]);
      if (shows_person(sequence.rays[t])) majority += is_body ? 1 : -1;
      if (!is_body) statuses[t] = {};
    }
    if (!sequence.shot_at(run.first).is_steady) {
      for (auto& estimate : found) estimate.contact = 0;
    }
    const double jitter = jitter_of(sequence, run, estimates);
    RayFusion(options.from_detector, run.size()).fuse(times, rays, jitter, found);
    PathSmoother(run.size()).smooth(times, jitter, found);
  });
  require(majority >= 0,
          "the keypoints do not form a human body: their names or their layout may be wrong");
  return estimates;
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

}  // namespace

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

Clip read_clip(const Network& network, const KeypointMap& map, const Keypoints& keypoints,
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
  return {std::move(sequence), {}, std::move(result)};
}

void estimate_clip(const Network& network, const Options& options, Clip& clip) {
  if (options.method == Method::kLearnt) {
    clip.estimates =
        first_estimates(network, clip.sequence, options, options.passes, clip.result.statuses);
    return;
  }
  // The chain would make a body of any points, so the network judges a stretch of them.
  const RaySequence excerpt = focal_excerpt(clip.sequence);
  std::vector<Statuses> judged(excerpt.times.size());
  first_estimates(network, excerpt, options, 1, judged);
}

}  // namespace limbwise::lift
