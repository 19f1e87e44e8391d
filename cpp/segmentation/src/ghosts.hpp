// Telling a person from the place where one used to be, and from a patch of light.
//
// All three differ from the background, and all three may be at rest. But a person's outline is an
// edge in the frame, and a ghost's is an edge in the background. Light leaves the texture in place.
#pragma once

#include "segmentation/src/background.hpp"
#include "segmentation/src/blobs.hpp"

namespace limbwise::segment {

/// A pixel is at rest once its count of still `frames` has reached `least`.
struct Stillness {
  const Mask& frames;
  std::uint8_t least;
};

/// Takes the blobs at rest that are not people out of `mask` and into the background. Light
/// is looked for in those of at least `least_light` pixels.
void absorb_ghosts(const Colours& frame, const Comparison& comparison, const Stillness& rest,
                   int least_light, Mask& mask, Background& background);

}  // namespace limbwise::segment
