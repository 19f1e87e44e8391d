// How far each of `SegmentAngles` may be off, to first order in the errors of the links.
#pragma once

#include "limbwise/body/angle_margins.hpp"
#include "limbwise/body/segment_angles.hpp"

namespace limbwise::body {

/// Half the width of each 90% interval, for a pose seen from `camera`. It is NaN where `angles` is,
/// and for those that need a measured pelvis.
SegmentAngles segment_angle_margins(const SegmentAngles& angles, const Pose& pose,
                                    const LinkSpreads& spreads, const Eigen::Vector3d& camera);

}  // namespace limbwise::body
