// Each swing of one foot past the other, with its toe off and heel strike.
//
// Feet are read relative to the body, after Zeni, Richards and Higginson (2008), so a treadmill or
// a moving camera makes no difference. Each swing is read at its own pace and size.
#pragma once

#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

/// Events are fractional rows, or NaN if out of view.
struct FootSwing {
  int side;         ///< 0 for the left foot and 1 for the right.
  Row first, last;  ///< When it is furthest behind the other foot, and furthest ahead.
  double middle;    ///< Halfway, when the other foot is flat on the floor.
  Row pass;         ///< The row nearest to that.
  double size;      ///< In legs, from behind the other foot to ahead of it.
  bool follows;     ///< Whether it starts where the one before it ended.
  bool running = false;
  double toe_off = NAN, heel_strike = NAN;
  /// When the foot stops going back with the floor, and starts again. In a run these lie outside
  /// the contact, but they are sharper, so strides are timed by them.
  double release = NAN, catches = NAN;

  int ankle() const { return body::kLeftAnkle + side; }
  int other_ankle() const { return body::kRightAnkle - side; }
};

std::vector<FootSwing> find_swings(const Signals& signals);

}  // namespace limbwise::mobility
