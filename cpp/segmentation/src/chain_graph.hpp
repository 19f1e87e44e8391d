// From evidence at pixels to a mask, through the chain graph.
//
//                       skeleton
//                          ▼
//   background model ──▶ region ◀── previous mask        directed: each region's log-odds
//                          │
//                        region                          undirected: neighbours tend to agree
//
// The frame is over-segmented and merged wherever there is evidence, and the merged regions are
// labelled together. So a shirt that is like the wall in places is still kept or dropped whole.
#pragma once

#include "segmentation/src/background.hpp"

namespace limbwise::segment {

struct Foreground {
  /// With no foreground.
  Foreground(int width, int height, const Options& options)
      : mask(width, height), regions(width, options.describe ? height : 0, regions::kNoRegion) {}

  Mask mask;
  Plane<regions::Label> regions;  ///< Only if the options ask for a description.
};

struct Evidence {
  const Colours& divided;  ///< What the regions are to follow.
  const Plane<float>& log_odds;
};

/// `previous` is the last frame's mask, or empty.
Foreground find_foreground(const Evidence& given, const Mask& previous, const Options& options);

}  // namespace limbwise::segment
