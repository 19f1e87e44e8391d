// Left against right, where both sides do the same work: together, in turn, or a set each.
#pragma once

#include "limbwise/measures/set_figures.hpp"

namespace limbwise::measures {

/// Degrees by which the angles of a captured motion are taken to be off, nine times in ten.
inline constexpr double kCaptureMargin = 3;

/// One angle's mean range of motion on each side.
struct Symmetry {
  double start, end;
  std::string_view angle;  ///< Without its side.
  double left, right;
  /// Of their difference, from the scatter between cycles and the lifter's uncertainty; or NaN.
  double margin;
  bool inferred;
};

/// A set for one side is held against the next of the same exercise for the other.
/// A motion that `is_lifted` gets no margin unless `angles` knows its uncertainty.
std::vector<Symmetry> symmetry_of_sets(const mobility::AngleCurves& angles,
                                       std::span<const SetFigures> sets, bool is_lifted);

/// Over the whole strides between the heel strikes of both feet. Any holds one cycle of each side.
std::vector<Symmetry> symmetry_of_walk(const mobility::AngleCurves& angles, const Stretch& walk,
                                       body::Times heel_strikes, bool is_lifted);

}  // namespace limbwise::measures
