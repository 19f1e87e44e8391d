// The background of a whole clip, from a few dozen of its frames.
#pragma once

#include <optional>

#include "segmentation/src/background.hpp"
#include "segmentation/src/scale.hpp"

namespace limbwise::segment {

/// A frame at the working size, in a quarter of the memory.
using Sample = std::array<Plane<std::uint8_t>, 3>;

struct Survey::State {
  Options options;
  Scale scale;
  std::vector<Sample> samples;
  std::vector<std::vector<Skeleton>> skeletons{};  ///< Each sample's, in working pixels.
  std::int64_t stride = 1;
  bool has_skeletons = false;  ///< In any frame so far.
  Colours first{};
  /// The background of the first frame's view, once `missed` has tried to learn it. The segmenter
  /// starts from it.
  std::optional<std::optional<Background>> opening{};
};

/// The background of the view that `frame` shows, or nothing if too few samples share that view.
///
/// It starts as each pixel's most typical colour, which is a person's where one stood for long.
/// Each sample in which such a ghost shows as one replaces it. Then every pixel is averaged over
/// the samples in which no one is found there. People with skeletons are first painted out.
std::optional<Background> learn_background(const Survey::State& survey, const Colours& frame);

}  // namespace limbwise::segment
