// A recording's sets and holds: the counter's, checked against its walks, flights and seat.
#pragma once

#include "limbwise/measures/counter.hpp"
#include "limbwise/measures/mobility/jumps.hpp"
#include "limbwise/measures/mobility/seat.hpp"

namespace limbwise::measures {

/// What else happens in a recording, each in order of time.
struct Events {
  std::span<const Stretch> walks = {};
  std::span<const mobility::Jump> jumps = {};
  std::span<const mobility::SitToStand> rises = {};
  body::Times cuts = {};
};

/// `signals` are those of the same motion, and `seen` is as for `count`.
Counted find_sets(const Catalogue& catalogue, const body::MotionView& motion,
                  std::span<const Seen> seen, const mobility::Signals& signals,
                  const Events& events);

}  // namespace limbwise::measures
