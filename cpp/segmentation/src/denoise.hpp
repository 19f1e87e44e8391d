// Directional denoising with Chan-Vese thresholds (Algorithm 1 of the chain-graph paper).
//
// It works on a frame's difference from the background, where the scene's own texture has cancelled
// and cannot be mistaken for noise.
#pragma once

#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

/// Two phases with the least squared error about their means plus `length_weight` times the length
/// of the boundary between them (Chan and Vese, 2001). The phase with the higher mean is 1.
Mask chan_vese(const Plane<float>& levels, float length_weight);

/// The standard deviation of the luma's noise in each block, along x and along y.
struct NoiseLevels {
  Plane<float> along_x, along_y;
  float typical;
};

/// A Chan-Vese split divides the blocks into foreground and background. A background block's
/// roughness is its noise. A foreground block is rough with detail too, so it gets the level of the
/// background's blocks.
NoiseLevels measure_noise(const Plane<float>& luma_change);

/// Averages row `y` along each axis on which its block's noise exceeds that of 8-bit rounding.
/// Steps too large to be noise are left as they are.
void denoise_row(const Colours& change, const NoiseLevels& noise, int y, Colours& clean);

}  // namespace limbwise::segment
