// The evidence that skeletons bring to the chain graph. Near one, a pixel's log-odds are the sum of
//
//   its margin's            the nearer the bone, the likelier the person
//   its colour's            log p(colour | core) / p(colour | surroundings)
//   its change's            the same ratio, for its evidence against the background
//
// Both ratios are counted in this frame, for each part of each body. So the background model counts
// for little where it holds the person or the camera shakes, and colour where clothes are like the
// wall.
#pragma once

#include "segmentation/src/background.hpp"
#include "segmentation/src/body_shape.hpp"

namespace limbwise::segment {

/// What the chain graph divides, and each pixel's log-odds of foreground. Keep one for many frames,
/// to reuse its memory.
struct BodyEvidence {
  /// The frame near a skeleton, where the background may be unknown; the change elsewhere.
  Colours divided;
  Plane<float> log_odds;

  /// `comparison` may be null, if there is no background. `unseen` marks where it is unknown.
  void weigh(const Colours& frame, const BodyShapes& shapes, const Comparison* comparison,
             const Mask& unseen);
};

}  // namespace limbwise::segment
