// The ankle's zero: how each foot's line from ankle to toe slopes when its sole is flat.
//
// It is the median over the frames in which the foot stands flat. Without any, it is the slope
// against the line from heel to toe, as in Plug-in Gait; and without a heel, the other foot's.
#pragma once

#include "limbwise/body/angles.hpp"
#include "limbwise/body/motion_frames.hpp"

namespace limbwise::body {

/// NaN if nothing shows them. The time is bounded, since a long motion is sampled.
FootSlopes find_foot_slopes(const MotionView& motion);

}  // namespace limbwise::body
