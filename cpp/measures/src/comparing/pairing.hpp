// The two ways to pair recordings: cycle by cycle, and as a whole.
#pragma once

#include "limbwise/measures/comparing/alignment.hpp"
#include "measures/src/comparing/postures.hpp"

namespace limbwise::comparing {

/// The rows of a recording in which the person is there.
struct Presence {
  explicit Presence(const PostureTrack& track);

  /// Of the activity, within these cycles.
  double share(const CycleRows& cycles) const;

  std::vector<double> rows;
  Postures postures;
  std::vector<double> moved;  ///< The running total of the activity before each row.
};

/// The share of one recording's activity that an alignment must hold.
inline constexpr double kMinCoverage = 0.5;

/// From the seconds that each cycle takes.
Change duration_change(Cycle cycle, Curve before, Curve after);

/// Each exercise that both repeat, however many times; the longest first.
std::vector<Pairing> pair_cycles(const BeforeAndAfter<std::span<const CycleSet>>& sets,
                                 const BeforeAndAfter<PostureTrack>& tracks);

/// One may be a part of the other.
std::optional<Pairing> pair_wholes(const BeforeAndAfter<Presence>& sides);

}  // namespace limbwise::comparing
