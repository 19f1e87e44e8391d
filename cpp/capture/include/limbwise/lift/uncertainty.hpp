// The network's spreads as a result's uncertainty.
#pragma once

#include "limbwise/body/angle_margins.hpp"
#include "limbwise/lift/estimate.hpp"
#include "limbwise/lift/visibility.hpp"

namespace limbwise::lift {

/// Radius that holds each true joint, relative to the pelvis, nine times in ten.
using JointMargins = Eigen::Array<double, body::kJoints, 1, Eigen::DontAlign>;

/// `scale` takes the model's stature to the person's. An uncertain focal length leaves the
/// person's bearing from the camera uncertain too.
JointMargins joint_margins(const Estimate& estimate, double scale, double focal_spread);

body::LinkSpreads link_spreads(const Estimate& estimate, double scale);

/// Whether the network, before any fusion, takes a frame's keypoints for a person's. It has learnt
/// that points which form no body say little about where the joints are.
bool forms_body(const Estimate& estimate, const Observation& rays);

/// Sets to NaN what is missing, and marks as missing what is NaN. `margins` may be null.
void blank_missing(Statuses& statuses, body::Pose& pose, JointMargins* margins);

}  // namespace limbwise::lift
