// Paper A's lifting (§2.3): lengths from a standing first frame by parallel projection, the torso
// by Newton's method, and Eq. 1, |depth ray - parent| = length, down each limb.
#pragma once

#include <array>
#include <span>

#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// Eq. 1: the two depths at which a point on `ray` (x/z, y/z, 1) is `length` away from `parent`.
/// Where there is none, both are the depth of the ray's nearest point.
std::array<double, 2> limb_depths(const Eigen::Vector3d& parent, const Eigen::Vector3d& ray,
                                  double length);

/// Newton's method for the depths of points on `rays` (columns x/z, y/z, 1) that are `distances`
/// apart, from the start in `depths`. Returns the sum of squared misses, in square metres.
double solve_torso(const Eigen::Matrix<double, 3, 4>& rays, const Eigen::Matrix4d& distances,
                   Eigen::Vector4d& depths);

/// Lifts a clip of a person `stature` tall. A frame that lacks a shoulder or a hip stays NaN.
/// Returns the torso's residual as a sum of squared deviations, for `fit_focal`.
double lift_by_chain(std::span<const Observation> rays, double stature,
                     std::span<body::Pose> poses);

}  // namespace limbwise::lift
