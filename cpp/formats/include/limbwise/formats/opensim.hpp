// The coordinates of OpenSim's full-body models (Rajagopal et al. 2016) that are no clinical angle.
//
// There a body's X is forward, Y up and Z to the right, and a ball joint turns about Z, X and Y in
// turn. The frames are those of the clinical angles. Joint centres do not show the tilt of the
// pelvis: unless it was measured it lies along the trunk, and through a gap it turns with the
// trunk.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "limbwise/body/motion_frames.hpp"

namespace limbwise::formats {

inline constexpr std::array<std::string_view, 21> kCoordinateNames = {
    "pelvis_tilt",     "pelvis_list",      "pelvis_rotation", "pelvis_tx",       "pelvis_ty",
    "pelvis_tz",       "lumbar_extension", "lumbar_bending",  "lumbar_rotation", "hip_flexion_l",
    "hip_adduction_l", "hip_rotation_l",   "hip_flexion_r",   "hip_adduction_r", "hip_rotation_r",
    "arm_flex_l",      "arm_add_l",        "arm_rot_l",       "arm_flex_r",      "arm_add_r",
    "arm_rot_r"};
using Coordinates = std::array<double, kCoordinateNames.size()>;

/// Degrees and metres; NaN where a joint that fixes a coordinate is missing.
std::vector<Coordinates> opensim_coordinates(const body::MotionView& motion);

}  // namespace limbwise::formats
