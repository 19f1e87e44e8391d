// Dividing one image into regions (paper C, Algorithm 2): a watershed by steepest descent on the
// gradient magnitude gives small pieces, and merge.hpp joins those.
#pragma once

#include "limbwise/regions/merge.hpp"

namespace limbwise::regions {

inline constexpr std::int64_t kMaxPixels = 8192 * 8192;

/// A view of an image. Scale its channels so that one tolerance suits them all.
struct Image {
  int width = 0, height = 0, channels = 1;  ///< From 1 to `kMaxChannels` channels.
  std::span<const float> values;            ///< (height, width, channels); finite where valid.
  std::span<const std::uint8_t> valid;      ///< (height, width), 0 to leave a pixel out; or empty.
};

struct ImageOptions {
  /// The side of a piece where the image is flat, in pixels. Detail makes smaller pieces.
  int spacing = 8;
  MergeOptions merge;

  static void fields(auto& self, auto visit) {
    visit("spacing", self.spacing, Range{1, 64});
    MergeOptions::fields(self.merge, visit);
  }
};

/// Small 4-connected pieces that do not straddle an edge. Each pixel joins the most similar of its
/// smoother neighbours. A border's contrast is the largest step of any channel.
/// The result has a label for each pixel, row by row: `kNoRegion` where it is not valid.
Partition oversegment(const Image& image, const ImageOptions& options = {});

/// `oversegment`, then `merge`.
Partition segment_image(const Image& image, const ImageOptions& options = {});

}  // namespace limbwise::regions
