// Rises from a seat, and the timed up-and-go.
//
// A squatter must keep the centre of mass over the feet. Where it rests behind them there is a
// seat, and whoever sinks to the same place again is on it, however briefly.
#pragma once

#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

struct SitToStand {
  double start;     ///< The first lean forwards, or else `seat_off`.
  double seat_off;  ///< The hips start to rise.
  double end;       ///< They stop.
  double rise;      ///< How far they rose.
  double rest;  ///< How long the person sat before `start`; NaN if they were not seen to sit down.
  bool inferred;
};

/// With `has_seat` the user vouches for one, so that someone who only touches it rises from it too.
std::vector<SitToStand> find_sit_to_stands(const Signals& signals, bool has_seat = false);

/// Rising, going away, turning, coming back and sitting down again. The person may leave the
/// picture on the way, but the recording may not be cut.
struct UpAndGo {
  /// The start; upright; the turn's start and end; the start of turning to sit; and seated.
  std::array<double, 6> marks;
  double distance;  ///< The furthest that the person was seen from the seat.
  double miss;      ///< From where they rose to where they sat down.
  bool inferred;
};

std::vector<UpAndGo> find_up_and_gos(const Signals& signals, bool has_seat = false);

}  // namespace limbwise::mobility
