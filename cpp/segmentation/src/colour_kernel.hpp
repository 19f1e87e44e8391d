#pragma once

#include <cstdint>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::segment {

// Luma and chroma as in ITU-R BT.601.
inline constexpr float kRedShare = 0.299f, kGreenShare = 0.587f, kBlueShare = 0.114f;
inline constexpr float kBlueScale = 0.564f, kRedScale = 0.713f;

struct Colour {
  float luma, blue, red;
};

/// Static, so that each vector level keeps its own copy. Grey gets a chroma of exactly 0.
static inline Colour colour_of(float red, float green, float blue) {
  const float luma = green + kRedShare * (red - green) + kBlueShare * (blue - green);
  return {luma, kBlueScale * (blue - luma), kRedScale * (red - luma)};
}

/// The rows of a frame that make one working row.
struct FrameRows {
  const std::uint8_t* pixels;
  int width, rows, channels, factor;
};

/// Averages squares of `factor` pixels a side. `scratch` holds `channels + 3` floats for each pixel
/// of a frame's row, rounded up to whole squares.
LIMBWISE_KERNEL(void shrink_row(const FrameRows&, float* scratch, float* luma, float* blue,
                                float* red))

/// One row of each of three planes, in each of `count` samples: `rows[3 * sample + plane]`.
struct SampleRows {
  const std::uint8_t* const* rows;
  int count, width;
};

/// For each pixel, the sample with the most others close to it: within `reach` in every plane, and
/// the closer the better. `scratch` holds `count * width` values.
LIMBWISE_KERNEL(void most_typical(const SampleRows&, std::uint8_t reach, std::uint16_t* scratch,
                                  std::uint8_t* best))

}  // namespace limbwise::segment
