// Where the floor is and which way is up.
// Reweighted least squares fits a plane, height = a x + b z + c, to where the ankles were planted.
#pragma once

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/estimate.hpp"
#include "limbwise/lift/steadying.hpp"

namespace limbwise::lift {

/// The camera's place in a world whose origin is on the floor under `pelvis`, with X to the
/// picture's right and Z towards the camera. `floor` is the floor's height along `up`.
body::Placement place_camera(const Eigen::Vector3d& up, double floor,
                             const Eigen::Vector3d& pelvis);

/// How much a frame's sense of up counts.
inline double up_weight(const Estimate& estimate) {
  return std::pow(estimate.joint_spread.mean(), -2);
}

/// The mean of the network's up, tilted until the places where feet were planted lie level.
/// Frames whose pose is NaN are passed over.
Eigen::Vector3d find_up(body::Times times, std::span<const Estimate> estimates,
                        std::span<const body::Pose> poses);

/// The network guesses the camera's tilt anew from each few seconds, and leans the body in depth
/// to suit. This moves the joints along their rays to suit `up`, which the whole shot has shown.
void lean_to_suit(const Eigen::Vector3d& up, Estimate& estimate, body::Pose& pose);

/// For an unknown camera: turns each pose so that its own up becomes `up`, and puts its pelvis
/// over `anchor` with the lowest part on the floor, unless it flies or hangs. The viewpoints
/// move along.
void hold_in_place(body::Times times, std::span<const Estimate> estimates,
                   const Eigen::Vector3d& up, const Eigen::Vector3d& anchor,
                   std::span<body::Pose> poses, std::span<Viewpoint> viewpoints);

/// The floor's height along `up`, from the lower ankle: a level that it often reaches.
/// `scale` is the person's height over the model's.
double find_floor(const Eigen::Vector3d& up, std::span<const body::Pose> poses, double scale);

}  // namespace limbwise::lift
