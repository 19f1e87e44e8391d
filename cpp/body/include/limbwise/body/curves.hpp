// Turning points, crossings and means of curves in which NaN is a gap.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace limbwise::body {

using Curve = std::span<const double>;
using Row = std::ptrdiff_t;

/// Alternate lows and highs, each at least `prominence` from the one before. `prominence` has an
/// entry for each value. After a gap the search starts afresh.
std::vector<Row> turning_points(Curve values, Curve prominence);

/// The fractional row at which the curve first meets `level`, going from `origin` to `goal`, which
/// may lie before it. NaN if the level is not met, or a gap comes first.
double crossing(Curve values, Row origin, Row goal, double level);

/// Means over `reach` rows each way. The window narrows at gaps and ends, to stay centred.
std::vector<double> smoothed(Curve values, int reach);

/// Highest minus lowest, over each row's block of rows and `reach` blocks each way.
std::vector<double> local_range(Curve values, int block, int reach);

}  // namespace limbwise::body
