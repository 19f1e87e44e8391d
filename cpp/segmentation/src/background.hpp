// The scene without its people, and the evidence that a frame gives against it.
#pragma once

#include "limbwise/segment/segmenter.hpp"
#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

/// A Gaussian for each pixel.
struct Background {
  Colours colours;
  Plane<float> luma_variance, chroma_variance;
  /// The luma before a ghost was last taken in, so that a mistake can be undone; or NaN.
  Plane<float> former;
  /// Where someone's skeleton has always been in the way; empty if nowhere.
  Mask unseen;
  int frames = 0;  ///< How many it was learnt from.

  Background() = default;
  explicit Background(const Colours& picture);
};

/// A frame against the background. Keep one for many frames, to reuse its memory.
struct Comparison {
  Colours expected;       ///< The background under the frame's light.
  Colours raw_change;     ///< The frame less `expected`.
  Colours change;         ///< `raw_change`, denoised.
  Plane<float> evidence;  ///< Log-odds of foreground.

  /// The camera has moved lately, so it may be off by part of a pixel.
  bool unsteady = false;

  /// `hidden` marks where people are thought to be; it may be empty.
  void compare(const Colours& frame, Background& background, const Mask& hidden,
               const Options& options);
  /// Fills `expected` and `raw_change` only.
  void subtract(const Colours& frame, const Colours& background, const Mask& hidden);

  /// Blends what is not hidden into the background.
  void update(Background& background, const Mask& hidden, const Mask& still) const;
  /// Makes one pixel of the frame the background.
  void replace(Background& background, int x, int y) const;
};

}  // namespace limbwise::segment
