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

void adjust(std::span<Station> stations, const Adjustment& adjustment);

}  // namespace limbwise::lift
