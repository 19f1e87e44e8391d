// Every clinical angle at each row of `Signals`, and how far it may be off.
#pragma once

#include "limbwise/body/angle_margins.hpp"
#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

/// The clinical angles, and then the segments'.
inline constexpr int kAngles = body::kClinicalNames.size() + body::kSegmentAngleNames.size();
using AngleValues = std::array<double, kAngles>;

std::string_view angle_name(int angle);
std::vector<int> joints_of(int angle);

/// An angle without its side, such as "knee_flexion".
struct AngleKind {
  explicit AngleKind(std::string_view name);

  std::string_view name;
  int first;  ///< The left one, which the right one follows.
  int sides;  ///< 1 for the trunk and the pelvis, or else 2.
};

/// The lifter's expected errors, for each of the motion's frames.
struct Uncertainty {
  std::span<const body::Pose> poses = {};
  std::span<const body::LinkSpreads> spreads = {};
  Eigen::Vector3d camera = Eigen::Vector3d::Zero();
};

/// A shoulder has a rotation only while its elbow stays bent.
class AngleCurves {
 public:
  /// The signals, and what `uncertainty` refers to, must outlive it.
  AngleCurves(const Signals& signals, const body::FootSlopes& foot_slopes,
              const Uncertainty& uncertainty = {});

  const Signals& signals() const { return *signals_; }
  body::Curve operator[](int angle) const {
    return body::Curve(curves_).subspan(angle * signals_->size(), signals_->size());
  }
  /// Half the width of each 90% interval, or NaN. They are slow to find, so ask for few rows.
  std::vector<AngleValues> margins(std::span<const Row> rows) const;

 private:
  const Signals* signals_;
  Uncertainty uncertainty_;
  std::vector<double> curves_;  // One whole curve after another.
};

}  // namespace limbwise::mobility
