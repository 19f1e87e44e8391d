// The figures of a set: which angle leads it, and each repetition's side, depth and ranges.
// docs/reference/measures.md defines them. NaN is what cannot be known.
#pragma once

#include <optional>

#include "limbwise/measures/counter.hpp"
#include "limbwise/measures/mobility/angle_curves.hpp"

namespace limbwise::measures {

/// Degrees. An angle that moves less does no work.
inline constexpr double kLeastRange = 10;
/// In place of 0 for the left and 1 for the right: both, or the trunk.
inline constexpr int kNoSide = -1;

struct Moment {
  double time, angle, margin;
};

/// The ends of one angle in one repetition.
struct Reach {
  Moment most, least;
  bool inferred;
};

struct RepetitionFigures {
  double start, end;
  Moment turn, most, least;  ///< Of the leading angle. The first is one of the other two.
  int side;
  double depth;  ///< How far the hips sank, or rose from a seat.
  mobility::AngleValues ranges;
  bool is_cut_off, inferred;
  /// The leading angle on the left and on the right, where both work and it is in view.
  std::array<std::optional<Reach>, 2> sides = {};
};

struct SetFigures {
  int exercise;
  double start, end;
  mobility::AngleKind angle;
  /// Without those in which the leading angle is out of view.
  std::vector<RepetitionFigures> repetitions;
};

/// If the exercise's own leading angle is out of view, the one that moves most takes its place.
SetFigures describe(const RepetitionSet& set, const Catalogue& catalogue,
                    const mobility::AngleCurves& angles);

}  // namespace limbwise::measures
