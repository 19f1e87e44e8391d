// A score for how like a user's own good takes a movement is done. docs/methods/postures.md
// explains it.
//   score = mean grade of the frames × exp(-Σ mean(shortfall²) / 16)
// A shortfall is by how many tolerances, beyond one, an angle's swing is less than a good one.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "limbwise/body/skeleton.hpp"
#include "limbwise/fuzzy/network.hpp"

namespace limbwise::posture {

/// (time, angle): the named clinical angles of the poses, or of their mirror images.
fuzzy::Table named_angles(std::span<const body::Pose> poses, std::span<const std::string> names,
                          bool mirrored);

struct FormScore {
  double score;    ///< From 0 to 1: `posture` times `reach`.
  double posture;  ///< The mean of `frames`.
  double reach;    ///< 1 unless an angle moves through less than in the good takes.
  /// How like a good posture each frame is; NaN where most angles are missing.
  std::vector<double> frames;
  /// For each of the model's angles, the share of the score that it alone costs.
  std::vector<double> costs;
  /// The angles, by number, that were out of view in over a tenth of the frames.
  std::vector<int> unseen;
  /// The take uses the other side of the body, so each angle stands for its twin.
  bool mirrored;
};

struct FormModel {
  fuzzy::Network network;
  std::vector<std::string> angles;  ///< Among `body::kClinicalNames`.
  std::vector<double> tolerances;   ///< Degrees by which good takes differ in each angle.
  std::vector<double> ranges;       ///< Degrees of a modest good swing; 0 if it need not move.

  /// Throws unless the parts fit each other.
  void check() const;

  /// Judges a take, as it is or mirrored, whichever is kinder.
  FormScore score(std::span<const body::Pose> poses) const;
};

}  // namespace limbwise::posture
