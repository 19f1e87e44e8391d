// Whether a number changed by more than error and scatter account for.
#pragma once

#include <cmath>
#include <span>

namespace limbwise::comparing {

struct Change {
  double before, after;
  double margin;  ///< How large the difference could be by error alone; NaN if that is not known.

  bool exceeds() const { return std::abs(after - before) > margin; }
};

/// From a value for each cycle, and the margin that measuring gives the difference.
///
/// Errors of measuring last for a whole recording, so `error` does not shrink with more cycles.
/// The scatter does, as in Welch's test. A lone cycle is taken to vary as the other side's do.
Change change_of(std::span<const double> before, std::span<const double> after, double error);

}  // namespace limbwise::comparing
