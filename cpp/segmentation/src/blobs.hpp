// Connected parts of a mask, and growing one.
#pragma once

#include "limbwise/segment/segmenter.hpp"
#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

struct Run {
  int y, left, right;
};

struct Blob {
  std::vector<Run> runs;  ///< Row by row.
  Box box;
  int area = 0;

  void add(const Run& run);
};

/// The 8-connected parts of a mask of 0 and 1, from the top.
std::vector<Blob> find_blobs(const Mask& mask);

void paint(const Blob& blob, std::uint8_t value, Mask& mask);

/// Lenses and codecs smear an outline over about this many pixels.
inline constexpr int kBlur = 2;

/// The mask and every pixel within `reach` steps of it, diagonal steps included.
Mask dilated(Mask mask, int reach);

}  // namespace limbwise::segment
