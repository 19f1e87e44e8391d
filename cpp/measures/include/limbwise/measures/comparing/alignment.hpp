// Finding what two recordings share, and which moment of one is which of the other.
#pragma once

#include <optional>

#include "limbwise/measures/comparing/change.hpp"
#include "limbwise/measures/comparing/recording.hpp"

namespace limbwise::comparing {

/// (cycle, point): fractional rows. A point is the same moment of the movement in every cycle.
using CycleRows = std::vector<std::vector<double>>;

/// The same movement in both recordings.
struct Pairing {
  Exercise exercise;
  BeforeAndAfter<CycleRows> rows;
  /// Seconds that a cycle takes; none for a posture that is held.
  std::optional<Change> duration;
  /// From 0 to 1: how alike the two are in shape, leaving size and pace aside.
  double likeness;
};

struct Alignment {
  /// The longest first. Empty if the recordings are not the same movement.
  std::vector<Pairing> pairings;
  /// How much of each recording's activity they hold.
  BeforeAndAfter<double> shares;
};

/// Each recording needs two rows that show an angle.
Alignment align(const Recording& before, const Recording& after);

}  // namespace limbwise::comparing
