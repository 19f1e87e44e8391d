// What holds the body up: when each foot is planted, where, and on which surface.
//
// One camera misjudges distance, so the floor under a person seems to rise and sink. That drift is
// slow, where a stair is sudden, which tells them apart. It is the smoothest curve f through
//   f(t) = height of a planted sole - height of its surface,  with no part of the body below f.
// Where no foot is planted, another part that the network believes on the floor stands in for it.
// The body is shifted by it as a whole, and the solver does the last centimetres with the legs.
#pragma once

#include "limbwise/lift/bone_solver.hpp"
#include "limbwise/lift/visibility.hpp"

namespace limbwise::lift {

/// The flesh around each joint, in metres: how near to the floor it can come.
inline constexpr std::array<double, body::kJoints> kClearances = {
    0.04,  0.04, 0.025, 0.025, 0.015, 0.015, 0.06, 0.06, 0.035,
    0.035, 0.03, 0.03,  0.005, 0.005, 0.06,  0.04, 0.07, 0};

struct Ground {
  Eigen::Vector3d up;
  double floor;  ///< Its height along up.
  /// For each frame, as the camera saw it. Add the shift to put that frame on the one floor.
  std::vector<Support> support;
  std::vector<Eigen::Vector3d> shifts;
};

/// `poses` are the solver's, before it knew the floor. Frames outside `runs` are passed over.
Ground find_ground(body::Times times, std::span<const body::Run> runs,
                   std::span<const Estimate> estimates, std::span<const Statuses> statuses,
                   std::span<const body::Pose> poses, Eigen::Vector3d up);

/// For a run whose pelvis is at the height that the network gives it: how far each frame floats
/// with no evidence of flight. The network takes a shaken camera's jolts for hops.
std::vector<double> false_clearances(body::Times times, std::span<const Estimate> estimates,
                                     std::span<const body::Pose> poses, const Eigen::Vector3d& up);

/// Takes out what the solver's last step has left under the floor. A free toe swings up, and a body
/// that no foot holds down rises.
void clear_floor(body::Pose& pose, const Support& support, const Eigen::Vector3d& up);

}  // namespace limbwise::lift
