// A recording as limb directions, from which place, heading and body size are gone.
#pragma once

#include "limbwise/measures/comparing/recording.hpp"
#include "measures/src/comparing/rows.hpp"

namespace limbwise::comparing {

/// The upper arms, forearms, thighs, shanks and the vertical, as the trunk's ahead, left and up.
using Directions = Eigen::Matrix<double, 3, 9>;
inline constexpr int kUpperArms = 0, kThighs = 4, kVertical = 8;
Directions directions_of(const body::Pose& pose);

/// Weighted `Directions`, then the ankles.
inline constexpr int kPostureSize = Directions::SizeAtCompileTime + 2;
using Posture = Eigen::Matrix<double, kPostureSize, 1>;
using Postures = std::vector<Posture>;
using Stretch = std::span<const Posture>;

Posture mirrored(const Posture& posture);

/// The place of a named angle in an `AngleTable`.
consteval int column_of(std::string_view name) {
  return std::ranges::find(body::kClinicalNames, name) - body::kClinicalNames.begin();
}

struct PostureTrack {
  Postures postures;         ///< For every row.
  std::vector<Row> present;  ///< The rows in which an angle is known.
};

/// With gaps bridged, and 0 for what either recording mostly lacks. Without a limb that both show,
/// there are no postures.
BeforeAndAfter<PostureTrack> shared_postures(const Recording& before, const Recording& after);

/// How far the posture moves from each row to the next, beyond jitter.
std::vector<double> activity(Stretch postures);

}  // namespace limbwise::comparing
