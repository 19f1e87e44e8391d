// The direction that the pelvis's rotation is measured from.
#pragma once

#include <vector>

#include "limbwise/body/skeleton.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::body {

/// Level vectors, each over the stride around its frame: the line of travel for someone who goes
/// forwards or backwards, and otherwise the way that the feet point. NaN if neither shows.
std::vector<Eigen::Vector3d> progression(Times times, std::span<const Pose> poses);

}  // namespace limbwise::body
