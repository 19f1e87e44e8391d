// A motion at an even rate, with the curves that walks, jumps and rises are read from.
#pragma once

#include <vector>

#include "limbwise/body/curves.hpp"
#include "limbwise/body/segment_angles.hpp"

namespace limbwise::mobility {

using body::Row;

inline constexpr int kRate = 30;  ///< Rows a second.

using Seen = std::array<bool, body::kJoints>;

/// From the first to before the end.
struct Rows {
  Row first, end;
};

/// Rows `1 / kRate` seconds apart, of the paired joints. A dropout of up to a quarter of a second
/// is bridged. A longer one, or a cut, is one row of NaN.
struct Signals {
  /// `seen` says for each frame which joints were observed; if it is empty, all that are there.
  /// `cuts` are the times of each later shot's first frame.
  explicit Signals(const body::MotionView& motion, std::span<const Seen> seen = {},
                   body::Times cuts = {});

  std::vector<double> times;
  std::vector<Row> frames;  ///< The motion's first frame at or after each row.
  std::vector<Row> shots;   ///< The first row of each shot, and then the number of rows.
  std::vector<body::Pose> poses;
  std::vector<Seen> seen;
  std::array<std::vector<Eigen::Vector3d>, body::kLandmarkNames.size()> landmarks;
  std::array<std::vector<body::Rotation>, body::kSegmentCount> rotations;
  /// Between the hips, or the one hip that there is.
  std::vector<Eigen::Vector3d> pelvis;
  /// Level unit vectors the way that the person faces, without the sway of each step.
  std::vector<Eigen::Vector3d> ahead;
  double step;  ///< Seconds between the motion's own frames.
  double leg;   ///< Metres from hip to ankle. Lengths are judged against it, so scale is no matter.

  Row size() const { return std::ssize(times); }
  Row clamped(Row row) const { return std::clamp<Row>(row, 0, size() - 1); }
  /// Seconds at a row, which may be fractional or NaN.
  double time(double row) const;
  /// The fractional row at a time.
  double row(double time) const;
  Row nearest_row(double time) const;
  /// Those from `start` to `end` seconds, both included.
  Rows rows(double start, double end) const;
  /// At a row, which may be fractional or NaN.
  Eigen::Vector3d joint(int joint, double row) const;
  /// Of the hips above the lower ankle, in legs.
  double hip_height(Row row) const;
  /// Whether one of the joints was filled in for more than a tenth of the rows `first` to `last`.
  bool inferred(Row first, Row last, std::span<const int> joints) const;
};

}  // namespace limbwise::mobility
