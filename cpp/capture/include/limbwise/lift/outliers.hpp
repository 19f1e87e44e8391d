// Keypoints that leap for a frame or two. At time t, against the line through frames at a and b:
//   distance > jitter + largest acceleration |(t - a)(t - b)| / 2
#pragma once

#include <span>

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// Marks as unseen the joints of an unbroken run that leave their path and come straight back.
void reject_outliers(body::Times times, std::span<Observation> frames);

/// For a stream: the same for the last frame, by where the two before it were heading.
void reject_last_outliers(body::Times times, std::span<Observation> frames);

}  // namespace limbwise::lift
