// One angle over one recording's cycles: its curves, and each cycle's figures with their errors.
#pragma once

#include "limbwise/measures/comparing/angles.hpp"
#include "measures/src/comparing/postures.hpp"

namespace limbwise::comparing {

inline constexpr double kMinSeen = 0.5;  ///< Of a cycle.
inline constexpr double kNear = 2;  ///< Degrees within which a frame that was seen confirms a peak.

using Figures = std::array<double, kFigures>;

/// One side of a pairing.
struct Side {
  Side(const Recording& own, const Reliability& trust, const CycleRows& cycle_rows);

  /// The angle at each point of a cycle.
  std::vector<double> curve(std::size_t cycle, int angle) const;

  const Recording& recording;
  const Reliability& reliability;
  const CycleRows& rows;
  std::vector<std::vector<Place>> places;
  std::vector<Directions> directions;  ///< At each point, on average over the cycles.
};

struct CycleFigures {
  /// NaN throughout if the cycle does not count for this angle.
  std::vector<double> curve;
  Figures figures, errors;
  double seen;  ///< The share of its rows.

  bool counts() const {
    return std::ranges::none_of(figures, [](double value) { return std::isnan(value); });
  }
};

/// Each circle of an arm adds 360 degrees to the cycles after it, so they are turned to lie near
/// `centre`. For a movement that is done once, `shared` has the points that both recordings show.
CycleFigures figures_of(const Side& side, std::size_t cycle, int angle, double centre,
                        const std::vector<bool>& shared);

}  // namespace limbwise::comparing
