// The image that the networks convolve: a row a step, a column a feature of the joints.
#pragma once

#include "limbwise/gesture/rig.hpp"
#include "limbwise/nn/dense.hpp"

namespace limbwise::gesture {

/// Rows of the image, however long the clip is.
inline constexpr int kSteps = 24;

/// Kinds of features, in the order of their columns.
enum Feature : int {
  kBones,           ///< each bone's direction
  kDistances,       ///< from each joint to each anchor
  kOffsets,         ///< of each joint from the body's centre
  kTravel,          ///< the centre's path and velocity
  kSlowVelocities,  ///< of each joint, over four steps
  kSpeeds,          ///< of each joint, over one step
  kFastVelocities,  ///< over one step
  kFeatureKinds,
};

/// The kinds from `first` to `end - 1`: the part of the image that one network sees.
struct View {
  int first = 0, end = kFeatureKinds;

  int columns(const Rig& rig) const;
  int first_column(const Rig& rig) const { return View{0, first}.columns(rig); }
};

/// Of normalised poses.
Eigen::ArrayXXf features_of(const Rig& rig, const Poses& poses, View view = {});

/// Gives every feature a mean of 0 and a like spread.
struct Standardiser {
  std::vector<float> means, scales;

  static Standardiser learn(const Rig& rig, std::span<const Poses> examples);
  /// Writes the view's columns from the start of each row.
  void draw(const Rig& rig, const Poses& poses, View view, nn::Rows<float> image) const;
};

}  // namespace limbwise::gesture
