// How much of the error of measuring is the same in two lifted recordings.
// A detector and the lifter misread one body alike wherever it looks alike. So the correlation is a
// squared-exponential kernel over view and posture, times a guard against another person:
//   ρ = ρ₀ exp(-(view / v)² - (posture / p)²) / (1 + (build / b)ⁿ)
#pragma once

#include "measures/src/comparing/cycle_figures.hpp"

namespace limbwise::comparing {

/// None unless both have a camera, and show enough of the body.
std::optional<SharedError> shared_error(const BeforeAndAfter<Side>& sides);

/// The margin of a difference, from those of its two terms.
inline double error_of_difference(double before, double after, double correlation) {
  return std::sqrt((before - after) * (before - after) + 2 * (1 - correlation) * before * after);
}

}  // namespace limbwise::comparing
