// Means, and values between rows.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "limbwise/body/curves.hpp"

namespace limbwise::comparing {

using body::Curve;
using body::Row;

inline double mean(Curve values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

/// The mean of what is not NaN; NaN if nothing is left.
class KnownMean {
 public:
  void add(double value) {
    if (!std::isnan(value)) sum_ += value, ++count_;
  }
  double value() const { return count_ ? sum_ / count_ : NAN; }

 private:
  double sum_ = 0;
  Row count_ = 0;
};

inline Row nearest_row(double row) { return std::llrint(row); }

/// A fractional row, among at least two.
struct Place {
  Place(double row, Row count)
      : whole(std::clamp<Row>(row, 0, count - 2)), share(row - whole), nearest(nearest_row(row)) {}

  /// `of_row` between its whole rows. Beside a gap, the nearest row will do.
  template <class OfRow>
  double along(OfRow of_row) const {
    const double blended = of_row(whole) + share * (of_row(whole + 1) - of_row(whole));
    return std::isnan(blended) ? of_row(nearest) : blended;
  }

  Row whole;
  double share;
  Row nearest;
};

template <class Value>
Value at_row(const std::vector<Value>& values, double row) {
  const Place place(row, std::ssize(values));
  return values[place.whole] + place.share * (values[place.whole + 1] - values[place.whole]);
}

/// The first of some rising values that is at least `level`, or their number.
inline Row first_from(Curve rising, double level) {
  return std::ranges::lower_bound(rising, level) - rising.begin();
}

/// Linear between the points (`xs`, `ys`), and level beyond them. `xs` rise strictly.
inline double interpolated(Curve xs, Curve ys, double x) {
  const Row after = first_from(xs, x);
  if (after == 0 || after == std::ssize(xs)) return after ? ys.back() : ys.front();
  const double share = (xs[after] - x) / (xs[after] - xs[after - 1]);
  return ys[after] - share * (ys[after] - ys[after - 1]);
}

}  // namespace limbwise::comparing
