// One camera's clip on its way through lifting: as rays, as the network's estimates, then solved.
#pragma once

#include "limbwise/lift/lift.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {

inline constexpr std::size_t kFramesInTask = 1024;

/// The frames between two cuts.
struct Shot {
  body::Run frames;
  std::vector<body::Run> runs;  ///< Counted from its first frame.
  /// Whether its rays are those of a camera that stands still, be it a real or a steadied one.
  bool is_steady;
  bool is_steadied = false;
  /// Its estimates are several steady views', each of which has been levelled already.
  bool is_fused = false;
  /// Which way is up in the camera's frame, and the floor's height along it.
  Eigen::Vector3d up = -Eigen::Vector3d::UnitY();
  double floor = 0;
  body::Placement placement = {};  ///< Of its steady camera, once it is in the world.
};

/// The frames of a clip as rays, and the runs of them that show the person.
struct RaySequence {
  body::Times times;
  std::vector<Observation> rays;
  std::vector<body::Run> runs;
  std::vector<Shot> shots = {};  ///< Those that show the person.
  /// For each frame, whether its keypoints only lie between those of the frames around it.
  std::vector<std::uint8_t> interpolated = std::vector<std::uint8_t>(times.size());

  const Shot& shot_at(std::size_t t) const {
    return *std::ranges::upper_bound(shots, t, {},
                                     [](const Shot& shot) { return shot.frames.end; });
  }
  void zoom(float factor) {
    for (auto& frame : rays) frame.xy *= factor, frame.pixel *= factor;
  }
};

/// Long runs use the threads within themselves; short ones share them.
template <class Visit>
void for_runs(const std::vector<body::Run>& runs, Visit visit) {
  const auto is_long = [](const body::Run& run) { return run.size() > 2 * kFramesInTask; };
  for (const body::Run& run : runs) {
    if (is_long(run)) visit(run);
  }
  runtime::parallel_for(runs.size(), [&](std::size_t i) {
    if (!is_long(runs[i])) visit(runs[i]);
  });
}

struct Clip {
  RaySequence sequence;
  std::vector<Estimate> estimates;  ///< For each frame. Those outside the runs are zero.
  /// Until it is solved: the statuses, the lens, and the viewpoints about the steady camera.
  Result result;
};

/// Rays with their sides repaired and the camera's turns taken out, and the focal length.
Clip read_clip(const Network& network, const KeypointMap& map, const Keypoints& keypoints,
               const Options& options);

/// Fills in the estimates. It marks as missing the frames whose keypoints form no body, and refuses
/// a clip of mostly those.
void estimate_clip(const Network& network, const Options& options, Clip& clip);

BodyLengths estimate_bone_lengths(const RaySequence& sequence, std::span<const Estimate> estimates);

/// Fills in the result: solved, on a level floor, and at the person's height. Returns the factor
/// from the estimates' lengths to the result's.
double solve_clip(const Options& options, Clip& clip);

}  // namespace limbwise::lift
