// Bouts of walking and running, as docs/reference/measures.md defines them. NaN is what cannot be
// known.
#pragma once

#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

/// A foot's swing, and the stance that follows it.
struct Step {
  int side;  ///< 0 for the left foot and 1 for the right.
  double toe_off, heel_strike;
  double duration;      ///< Since the other foot's heel strike.
  double length;        ///< How far ahead of the other foot it landed.
  double contact_time;  ///< Until this foot's next toe off.
  double flight_time;   ///< In a run, since the other foot's toe off.
  double overstride;    ///< Of the ankle ahead of the hips, as it lands.
  double foot_angle;    ///< Of the sole against the floor, as it lands; toes up is positive.
  bool inferred;
};

using Sides = std::array<double, 2>;

struct Walk {
  double start, end;
  bool running;
  std::vector<Step> steps;
  double stride_time;
  bool inferred;

  /// Each side's mean of a step's figure, such as `&Step::length`.
  Sides sides(double Step::* figure) const;
  /// Both sides count alike, however many steps of each were seen.
  double mean(double Step::* figure) const;
  Sides stance_shares() const {
    const Sides contact = sides(&Step::contact_time);
    return {contact[0] / stride_time, contact[1] / stride_time};
  }
  double cadence() const { return 120 / stride_time; }
  double speed() const { return 2 * mean(&Step::length) / stride_time; }
};

/// Without `fixed_camera`, steps have no length.
std::vector<Walk> find_walks(const Signals& signals, bool fixed_camera);

/// At every 2% of a stride, from one heel strike to the next.
using CyclePoints = std::array<double, 51>;

struct AngleCycle {
  CyclePoints mean, spread;  ///< The spread is the standard deviation between strides.
  int strides;
};

/// An angle's course over the strides between these heel strikes of one foot, in seconds. Strides
/// with a gap are left out. `angle` has a value for each row.
AngleCycle angle_cycle(const Signals& signals, body::Curve angle, body::Times heel_strikes);

}  // namespace limbwise::mobility
