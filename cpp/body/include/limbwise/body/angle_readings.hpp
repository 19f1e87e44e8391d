// The part of a pose's angles that needs no earlier pose, so that many can be read at once.
// `Number` is a double, or a vector with one for each pose.
#pragma once

namespace limbwise::body {

template <class Number>
struct SwingReading {
  Number direction[3];  ///< A unit vector: forward, outward, and along the limb at rest.
  /// Flexion and abduction in degrees, as the first angle of a Cardan order and as the second.
  Number principal[2], secondary[2];
  /// How much the limb's plane favours the order with flexion first, and how freely that may lag.
  Number plane, slack;
};

/// Pairs are left and right.
template <class Number>
struct GoniometerReading {
  SwingReading<Number> hips[2], shoulders[2], trunk;
  Number knees[2], elbows[2];
  Number feet[2];  ///< Degrees from the shank's direction to the foot's.
};

}  // namespace limbwise::body
