// What changed in each angle of an aligned movement.
// Peak, lowest and range come from each cycle's own rows, so no warping can alter them.
#pragma once

#include <cstdint>

#include "limbwise/measures/comparing/alignment.hpp"

namespace limbwise::comparing {

/// How far a recording's angles can be trusted. The tables have its rows.
struct Reliability {
  AngleTable<const double> margins;     ///< Half a 90% interval; NaN where it is not known.
  AngleTable<const std::uint8_t> seen;  ///< Not zero if seen, rather than inferred or missing.
  bool captured = true;                 ///< Not lifted from one camera.
  double frame_step = 1.0 / kRate;  ///< Seconds between the frames that the rows were made from.
  body::FootSlopes foot_slopes = {NAN, NAN};
  bool rigged_pelvis = false;  ///< The pelvis turns as a rig's does, not as markers on it do.
  /// Where each camera stood; NaN while it did not count. Without any, no error is shared.
  std::vector<std::span<const Eigen::Vector3d>> cameras = {};
};

/// Margins for captured motion, which states none: `degrees`, and more for what it shows less well.
/// They are the values of an `AngleTable`.
std::vector<double> capture_margins(std::span<const body::Pose> poses, double degrees);

enum Figure : int { kPeak, kLowest, kRange, kMean, kFigures };

/// `kNotJudged`: no figure exceeds its margin, but one of them has none.
enum class Verdict { kChanged, kNoClearChange, kNotSeen, kNotJudged };

struct AngleChange {
  Verdict verdict = Verdict::kNotSeen;
  std::array<Change, kFigures> figures = {};  ///< Means over the cycles, unless it was not seen.
  BeforeAndAfter<bool> unseen = {};           ///< The recordings that show too little of it.
  bool inferred = false;                      ///< Over a tenth of it was hidden and filled in.
  /// The limb is raised between two planes, where flexion and abduction trade places easily.
  bool between_planes = false;
};

/// One recording at each point of the aligned cycle.
struct Aligned {
  /// The values of `AngleTable`s: the mean, its margin, and the share of cycles that saw it.
  std::vector<double> angles, margins, seen;
  std::size_t typical;  ///< The cycle that is nearest to the mean.
};

/// The error that repeats in two lifted recordings, and so cancels in a change.
struct SharedError {
  double correlation;  ///< From 0 to 1. It falls with each of these distances:
  double view;         ///< Degrees between the lines of sight, as the trunk has them.
  double posture;      ///< Degrees between the limbs' directions along the cycle.
  double build;        ///< The share by which the body's proportions differ.
};

struct AngleChanges {
  std::array<AngleChange, kAngles> angles;
  BeforeAndAfter<Aligned> aligned;
  std::optional<SharedError> shared;
};

AngleChanges compare_angles(const BeforeAndAfter<Recording>& recordings,
                            const BeforeAndAfter<Reliability>& reliabilities, Cycle cycle,
                            const BeforeAndAfter<CycleRows>& rows);

}  // namespace limbwise::comparing
