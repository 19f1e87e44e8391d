// What each pose shows by itself of every angle, for several poses at a time.
#pragma once

#include "limbwise/body/angle_readings.hpp"
#include "support/src/runtime/dispatch.hpp"

namespace limbwise::body {

/// In memory, `SegmentAngles`. Twists are within 180 degrees.
template <class Number>
struct SegmentReading {
  Number pelvis_tilt, pelvis_obliquity, pelvis_rotation;
  Number hip_flexion[2], hip_rotation[2], knee_valgus[2], shoulder_rotation[2];
};

template <class Number>
struct PoseReading {
  GoniometerReading<Number> clinical;
  SegmentReading<Number> segment;
  Number hip_abduction[2];  // Against a measured pelvis.
};

/// For each of `count` poses: a `Pose`, its `Twists`, and the direction of progression. `twists` is
/// null if nothing was measured.
LIMBWISE_KERNEL(void read_poses(const double* poses, const double* twists, const double* ahead,
                                int count, PoseReading<double>* readings))

}  // namespace limbwise::body
