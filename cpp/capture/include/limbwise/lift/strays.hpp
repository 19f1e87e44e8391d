// Keypoints that leap further than any limb could, for a frame or two.
#pragma once

#include <span>

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/sighting.hpp"

namespace limbwise::lift {

/// Marks as unseen the joints of an unbroken run that leave their path and come straight back.
void drop_strays(body::Times times, std::span<Sighting> frames);

/// For a stream: the same for the last frame, by where the two before it were heading.
void drop_last_strays(body::Times times, std::span<Sighting> frames);

}  // namespace limbwise::lift
