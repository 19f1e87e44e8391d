// Bundle adjustment with the person as the calibration object: Gauss-Newton on each station's pose,
// size, focal length and clock, so that the views agree about where the joints are.
//
//   minimise Σ pairs Σ moments Σ joints Student(x_a - x_b - c) + Student(c)
//
// A view is sure across its rays and unsure along them, so this weighs the epipolar miss most and
// needs no triangulation. c, by which the views differ about the body's place at one moment, is
// eliminated by its Schur complement.
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

/// Turns and shifts `b` onto `a` by least squares at these times, to start from.
void superimpose(const Station& a, Station& b, std::span<const double> times);

struct Adjustment {
  int iterations;
  std::size_t moments;  ///< For each pair of views, at most.
  /// The stations' poses are a calibration's, and stay. Otherwise the first one's stays.
  bool has_poses = false;
};

/// Returns the spread of each station's focal length, as a share of it.
std::vector<double> adjust(std::span<Station> stations, const Adjustment& adjustment);

/// How well two stations agree, in their own expected errors.
struct Agreement {
  double seconds = 0;         ///< For which both see the person.
  double posture = INFINITY;  ///< The usual squared miss of a joint.
  /// The squared miss in how joints move, and the squared movement itself.
  double mismatch = INFINITY, movement = 0;
};

Agreement agreement_of(const Station& a, const Station& b);

/// The times at which the views suddenly and lastingly differ about the body's place, as they do
/// when a camera is moved.
std::vector<double> sudden_shifts(const Station& a, const Station& b);

}  // namespace limbwise::lift
