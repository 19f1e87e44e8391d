// Lifting one take from several cameras that share no clock and were never calibrated. The person
// is the calibration object; docs/methods/views.md gives the steps.
#pragma once

#include <string>

#include "limbwise/lift/lift.hpp"

namespace limbwise::lift {

inline constexpr std::size_t kMaxViews = 8, kMaxPeopleInView = 100;

/// One person in one camera's picture.
struct Filmed {
  const KeypointMap& map;
  Keypoints keypoints;
  Options options;  ///< The first view's also say how to solve, and the height.
};

struct Recording {
  std::string name;  ///< What errors call it.
  /// The first view has one. Of a further view's people, the one who moves alike is taken.
  std::vector<Filmed> people;
  /// Seconds to add to its clock to give the first's, if they are known to about a tenth.
  std::optional<double> offset = {};
  /// From a calibration, in metres, centimetres or millimetres. All views have one, or none.
  std::optional<body::Placement> pose = {};
};

enum class Standing {
  kJoined,
  kTooClose,  ///< In line with an earlier view, so it adds little.
  kMoved,     ///< It counts only for the longest stretch in which the cameras kept their places.
  kUnsteady,  ///< It or the first camera travels, so it is left out, and has no place.
};

struct PlacedView {
  Standing standing = Standing::kUnsteady;
  std::size_t person = 0;
  /// The first's clock reads offset + (1 + drift) * its own.
  double offset = 0, drift = 0;
  double start = NAN, end = NAN;  ///< When it counts, on the first's clock. NaN if never.
  double angle = 0;               ///< Degrees between its line of sight and the first's.
  body::Placement placement;      ///< These four are as a `Result`'s.
  std::vector<Viewpoint> viewpoints;
  body::Lens lens;
  double focal_spread = 0;
};

/// It has the first view's frames and camera.
struct ViewsResult : Result {
  std::vector<PlacedView> views;
  /// The person's height by the calibration's poses, or NaN. Lengths are for `Options::height`.
  double measured_height = NAN;
};

/// Takes 2 to `kMaxViews` recordings. Throws an `InputError` that names one of another take.
ViewsResult lift_views(const Network& network, std::span<const Recording> recordings);

}  // namespace limbwise::lift
