#include "limbwise/posture/reach.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::posture {

using Eigen::Index;

std::vector<Index> turning_points(std::span<const double> values, std::span<const double> least) {
  require(least.size() == values.size(), "there must be one least size for each value");
  const Index count = std::ssize(values);
  const auto at = [&](Index i) { return i >= 0 && i < count ? values[i] : NAN; };
  std::vector<Index> turns;
  Index low = 0, high = 0;
  int heading = 0;
  for (Index i = 0; i <= count; ++i) {
    if (std::isnan(at(i))) {
      if (heading != 0) turns.push_back(heading > 0 ? high : low);
      low = high = i + 1;
      heading = 0;
      continue;
    }
    // Only a peak or a trough can settle a turn.
    if (const double rise = at(i) - at(i - 1); rise == 0 || rise * (at(i + 1) - at(i)) > 0)
      continue;
    if (values[i] < values[low]) low = i;
    if (values[i] > values[high]) high = i;
    if (heading <= 0 && values[i] - values[low] >= least[i]) {
      turns.push_back(low);
      heading = 1;
      high = i;
    } else if (heading >= 0 && values[high] - values[i] >= least[i]) {
      turns.push_back(high);
      heading = -1;
      low = i;
    }
  }
  return turns;
}

fuzzy::Table swing_ranges(const fuzzy::TableView& angles, Index lead, double usual) {
  require(angles.rows() > 0 && lead >= 0 && lead < angles.cols(), "there is no leading angle");
  std::vector<double> curve;
  std::vector<Index> rows;
  for (Index t = 0; t < angles.rows(); ++t) {
    if (std::isnan(angles(t, lead))) continue;
    curve.push_back(angles(t, lead));
    rows.push_back(t);
  }
  std::vector<Index> turns =
      turning_points(curve, std::vector(curve.size(), std::max(usual / 4, 1.0)));
  for (Index& turn : turns) turn = rows[turn];
  // The first and last swing may be cut short by the recording.
  if (turns.size() > 4) turns = std::vector(turns.begin() + 1, turns.end() - 1);
  if (turns.empty()) turns = {0, angles.rows() - 1};

  fuzzy::Table ranges(turns.size() - 1, angles.cols());
  for (Index k = 0; k < ranges.rows(); ++k) {
    for (Index i = 0; i < angles.cols(); ++i) {
      const auto swing = angles.col(i).segment(turns[k], turns[k + 1] - turns[k] + 1);
      ranges(k, i) = swing.hasNaN() ? NAN : swing.maxCoeff() - swing.minCoeff();
    }
  }
  return ranges;
}

}  // namespace limbwise::posture
