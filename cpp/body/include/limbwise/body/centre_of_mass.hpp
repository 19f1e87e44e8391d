// The whole body's centre of mass, by Dempster's segment masses as Winter (2009) tabulates them.
#pragma once

#include "limbwise/body/skeleton.hpp"

namespace limbwise::body {

/// A missing joint's share of the mass is put at the pelvis. NaN if that is over `most_missing`.
Eigen::Vector3d centre_of_mass(const Pose& pose, double most_missing);

}  // namespace limbwise::body
