// How a frame is lit, compared with the background: exposure, white balance, a cloud, a lamp.
#pragma once

#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

/// A gain and a tint that vary smoothly over the picture. Each is what most of a quarter of the
/// picture agrees on, so that a person cannot pass for a change of light.
class Lighting {
 public:
  /// `hidden` marks where people are thought to be; it may be empty.
  Lighting(const Colours& frame, const Colours& background, const Mask& hidden);

  /// Row `y` of the gain, and of the blue and red chroma that are added for each unit of luma.
  void along_row(int y, float* gain, float* blue, float* red) const;

 private:
  static constexpr int kAnchors = 3;

  int width_, height_;
  std::array<float, 3> anchors_[kAnchors][kAnchors];
};

}  // namespace limbwise::segment
