// Joint angles in degrees, as docs/reference/angles.md defines them. NaN where one of its joints is
// missing.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "limbwise/body/skeleton.hpp"
#include "limbwise/body/swing.hpp"

namespace limbwise::body {

/// The paper's eight: the inner angle at the shoulders, elbows, hips and knees, left then right.
using LimbAngles = std::array<double, 8>;
LimbAngles limb_angles(const Pose& pose);

inline constexpr std::array<std::string_view, 16> kClinicalNames = {
    "left_hip_flexion",       "right_hip_flexion",       "left_hip_abduction",
    "right_hip_abduction",    "left_knee_flexion",       "right_knee_flexion",
    "left_ankle_flexion",     "right_ankle_flexion",     "left_shoulder_flexion",
    "right_shoulder_flexion", "left_shoulder_abduction", "right_shoulder_abduction",
    "left_elbow_flexion",     "right_elbow_flexion",     "trunk_forward_lean",
    "trunk_side_lean"};
using ClinicalAngles = std::array<double, kClinicalNames.size()>;

/// The joints that an angle rests on.
std::vector<int> joints_of_angle(int angle);

/// Degrees by which the line from ankle to toe points down when the sole is flat: left, right.
/// NaN stands for `kUsualFootSlope`.
using FootSlopes = std::array<double, 2>;
inline constexpr double kUsualFootSlope = 20;

/// The links that angles are measured between. Without the hips, the trunk goes on down as it does
/// from the shoulders to the waist.
LinkVectors measured_links(const Pose& pose);

/// Signed clinical angles. Give it a movement's poses in order: it keeps the curves continuous.
class Goniometer {
 public:
  Goniometer() = default;
  explicit Goniometer(const FootSlopes& foot_slopes);

  ClinicalAngles measure(const LinkVectors& links);
  ClinicalAngles measure(const GoniometerReading<double>& reading);

 private:
  std::array<Swing, 2> hips_, shoulders_;
  Swing trunk_;
  FootSlopes foot_slopes_{kUsualFootSlope, kUsualFootSlope};
};

}  // namespace limbwise::body
