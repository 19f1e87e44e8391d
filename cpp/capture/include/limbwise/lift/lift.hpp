// 2D keypoints of one person to 3D joints in a level world; docs/methods/lifting.md gives the
// steps. Times must rise, and some frame must show three joints.
#pragma once

#include <optional>

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/bone_solver.hpp"
#include "limbwise/lift/keypoint_map.hpp"
#include "limbwise/lift/steadying.hpp"
#include "limbwise/lift/uncertainty.hpp"
#include "limbwise/lift/visibility.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::lift {

enum class Method { kLearnt, kPaper };

/// What is known about the camera and the person.
struct Options {
  Eigen::Vector2d image_size;
  std::optional<body::Lens> lens;  ///< Without it, the focal length is estimated.
  double height = body::kDefaultHeight;
  /// The keypoints are a detector's surface landmarks, not joint centres.
  bool from_detector = false;
  /// Where no `camera_path` says how, each frame is levelled by itself, and travel is left out.
  bool camera_moves = false;
  bool repair_sides = true;
  double longest_gap = 2;  ///< Seconds over which a hidden joint is still inferred.
  int iterations = 2;      ///< Gauss-Newton steps, before the floor is found and again after.
  int passes = 2;          ///< Of the network; more are averaged.
  Method method = Method::kLearnt;
  unsigned residuals = kAllResiduals;  ///< For measuring what each is worth.

  static void fields(auto& self, auto visit) {
    visit("height", self.height, Range{0.3, 3, "metres"});
    visit("method", self.method, std::array{"learnt", "paper"});
    visit("repair_sides", self.repair_sides, Flag{});
    visit("longest_gap", self.longest_gap, Range{0, 60});
    visit("iterations", self.iterations, Range{0, 100});
    visit("passes", self.passes, Range{1, kMaxPasses});
  }
  void validate() const;
  /// The given lens, or else the usual one.
  body::Lens first_lens() const;
};

/// Views of the caller's arrays. `confidence` may be empty.
struct Keypoints {
  body::Times times;
  std::span<const double> xy;                        ///< (time, keypoint, 2), in pixels
  std::span<const double> confidence;                ///< (time, keypoint)
  std::span<const BackgroundMove> camera_path = {};  ///< For each frame, if it is known.
  std::span<const double> cuts = {};  ///< The times at which later shots begin, in order.
};

struct Result {
  std::vector<body::Pose> poses;  ///< In the world, one for each frame.
  std::vector<Statuses> statuses;
  std::vector<JointMargins> margins;  ///< Empty for the paper's method, as is the next.
  std::vector<body::LinkSpreads> link_spreads;
  /// Whether each ankle, then each toe, is planted. Empty as those are, and if the person is
  /// held in place throughout.
  std::vector<std::array<bool, kFootJoints>> contacts;
  Summary solver;             ///< Of its last pass.
  body::Placement placement;  ///< Of the steady camera, in the first shot that shows the person.
  std::vector<Viewpoint> viewpoints;  ///< For each frame, if the camera moves or there are cuts.
  body::Lens lens;
  double focal_spread = 0;
  std::size_t repaired_frames = 0;  ///< Frames in which left and right were exchanged.
};

Result lift(const Network& network, const KeypointMap& map, const Keypoints& keypoints,
            const Options& options);

}  // namespace limbwise::lift
