// How far each clinical angle may be off, given how far each link may be.
// By finite differences, with each link moved by its spread s along each of three axes:
//   margin = 2.06 √(Σ mean over both signs of (angle(link ± s) - angle(link))²)
#pragma once

#include <span>

#include "limbwise/body/angles.hpp"

namespace limbwise::body {

/// Expected errors of each link in metres. Rows: along the line of sight, and across it.
using LinkSpreads = Eigen::Matrix<double, 2, kLinkCount, Eigen::DontAlign>;

/// From a normal error's mean size to its 90th percentile.
inline constexpr double kSpreadsInMargin = 2.06;

/// A unit vector from the camera towards the middle of the pose.
Eigen::Vector3d line_of_sight(const Pose& pose, const Eigen::Vector3d& camera);

/// Half the width of each angle's 90% interval, for a pose seen from `camera`. `goniometer` has
/// followed the movement up to this pose.
ClinicalAngles angle_margins(const Goniometer& goniometer, const Pose& pose,
                             const LinkSpreads& spreads, const Eigen::Vector3d& camera);

/// The same for a whole movement, on all threads.
void angle_margins(std::span<const Pose> poses, std::span<const LinkSpreads> spreads,
                   const Eigen::Vector3d& camera, std::span<ClinicalAngles> margins);

}  // namespace limbwise::body
