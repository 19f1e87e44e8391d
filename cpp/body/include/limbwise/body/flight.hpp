// Evidence that the body is in the air: its centre of mass follows a parabola at about g, between a
// push and a landing by the legs, and carries the feet and hands along.
// A bridge turns too gently and a jolted camera too sharply. A brisk pull-up leaves the hands
// behind.
#pragma once

#include "limbwise/body/skeleton.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::body {

inline constexpr double kGravity = 9.81;

/// Seconds between which the arc holds. Take-off and landing are only within a frame or two.
struct Flight {
  double start, end;
};

/// In order. Running strides have flights too. Poses are in metres, with Y up; times must rise.
std::vector<Flight> find_flights(Times times, std::span<const Pose> poses);

}  // namespace limbwise::body
