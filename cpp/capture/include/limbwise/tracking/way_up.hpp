// Which way is up in a picture, from the person in it.
//
// A body across the picture may be lying, and one that is head down may be on its hands. Either
// then rests on its trunk or arms, which keep still. The picture is turned only if nothing could be
// holding the body up as it plays, while the person stands once it is turned.
#pragma once

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/keypoint_map.hpp"

namespace limbwise::tracking {

/// Degrees clockwise that stand the person up: 90, 180 or 270, or 0 if in doubt.
///
/// `xy` is (time, keypoint, 2) in pixels, and `confidence` is (time, keypoint) or empty.
int turn_to_upright(const lift::KeypointMap& map, body::Times times, std::span<const double> xy,
                    std::span<const double> confidence);

}  // namespace limbwise::tracking
