// Depth cameras and pose detectors write zeros for a joint, or a whole frame, that they have lost.
#pragma once

#include <vector>

#include "limbwise/gesture/clip.hpp"

namespace limbwise::gesture {

inline constexpr int kNoJoint = -1;

/// The joint that the clips are centred on, whose zeros are real; or `kNoJoint`.
int joint_at_origin(std::span<const Clip> clips);

/// The clip with NaN for all other points at the origin. If there are any, it lies in `storage`.
Clip without_dropouts(Clip clip, int origin_joint, std::vector<double>& storage);

}  // namespace limbwise::gesture
