// Reading events off curves.
#pragma once

#include <numeric>

#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

inline constexpr std::array<int, 2> kAnkles = {body::kLeftAnkle, body::kRightAnkle};

inline constexpr body::Point kFeet{body::kLeftAnkle, body::kRightAnkle};

inline Eigen::Vector3d level(const Eigen::Vector3d& vector) { return {vector.x(), 0, vector.z()}; }

/// The mean of what is not NaN; NaN if nothing is left.
class Mean {
 public:
  void add(double value) {
    if (!std::isnan(value)) sum_ += value, squares_ += value * value, ++count_;
  }
  int count() const { return count_; }
  double value() const { return count_ ? sum_ / count_ : NAN; }
  /// The sample's standard deviation.
  double spread() const {
    if (count_ < 2) return NAN;
    return std::sqrt(std::max(squares_ - sum_ * value(), 0.0) / (count_ - 1));
  }

 private:
  double sum_ = 0, squares_ = 0;
  int count_ = 0;
};

std::vector<double> curve_of(const Signals& signals, auto value_at) {
  std::vector<double> curve(signals.size());
  for (Row row = 0; row < signals.size(); ++row) curve[row] = value_at(row);
  return curve;
}

inline std::vector<Row> turns_of(body::Curve curve, double prominence) {
  return body::turning_points(curve, std::vector(curve.size(), prominence));
}

inline bool has_gap(body::Curve curve, Row first, Row last) {
  return std::any_of(&curve[first], &curve[last] + 1, [](double v) { return std::isnan(v); });
}

/// Highest minus lowest from row `first` to `last`; NaN if there is a gap.
inline double range_of(body::Curve curve, Row first, Row last) {
  if (last < first) return NAN;
  const auto values = Eigen::ArrayXd::Map(&curve[first], last + 1 - first);
  return std::isnan(values.sum()) ? NAN : values.maxCoeff() - values.minCoeff();
}

/// As `body::crossing`, for a curve that is worked out only where it is needed.
double first_crossing(auto value_at, Row origin, Row goal, double level) {
  const Row way = goal > origin ? 1 : -1;
  double here = value_at(origin) - level;
  for (Row row = origin; row != goal; row += way) {
    const double there = value_at(row + way) - level;
    if (!(here * there > 0) && here != there) return row + way * here / (here - there);
    here = there;
  }
  return NAN;
}

/// The row from `first` to `last` with the least value that is not NaN.
Row least_row(auto value_at, Row first, Row last) {
  Row best = first;
  double least = INFINITY;
  for (Row row = first; row <= last; ++row) {
    if (const double value = value_at(row); value < least) least = value, best = row;
  }
  return best;
}

/// When a movement from `origin` to `goal` has covered this share of its way.
inline double part_way(body::Curve curve, Row origin, Row goal, double share) {
  const double row =
      body::crossing(curve, origin, goal, std::lerp(curve[origin], curve[goal], share));
  return std::isnan(row) ? goal : row;
}

/// When it comes to rest. Rest is never still, so the extreme itself may lie anywhere in it. The
/// end is foreseen as for half a cosine, from when 50, 80 and 95% are done, times `slack`.
inline double arrival(body::Curve curve, Row origin, Row goal, double slack = 1) {
  const double half = part_way(curve, origin, goal, 0.5), most = part_way(curve, origin, goal, 0.8);
  const double nearly = part_way(curve, origin, goal, 0.95);
  const double left = std::min(2.44 * std::abs(most - half),
                               std::abs(nearly - half) + 0.95 * std::abs(nearly - most));
  return goal > origin ? std::min<double>(half + slack * left, goal)
                       : std::max<double>(half - slack * left, goal);
}

}  // namespace limbwise::mobility
