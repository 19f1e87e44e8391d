// Whether two stretches of postures are the same movement, whatever its size.
#pragma once

#include "limbwise/search/warping_path.hpp"
#include "measures/src/comparing/postures.hpp"

namespace limbwise::comparing {

/// The spread of the postures of a lifted person who keeps still.
inline constexpr double kStill = 0.12;

double spread(Stretch postures);

/// A movement without its size. Warping raw postures would trade size for time, and match a shallow
/// squat to the first half of a deep one.
Postures shape_of(Stretch postures);

search::WarpingPath warp(Stretch a, Stretch b, bool within = false);

/// About the correlation of two aligned stretches; 0 if they differ in stance or in side.
double likeness(Stretch a, Stretch b);

}  // namespace limbwise::comparing
