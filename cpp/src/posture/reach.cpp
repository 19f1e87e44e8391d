#include "limbwise/posture/reach.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::posture {

using Eigen::Index;

std::vector<Index> turning_points(std::span<const double> values, double least) {
  std::vector<Index> turns;
  Index low = 0, high = 0;
  int heading = 0;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (values[i] < values[low] || std::isnan(values[low])) low = i;
    if (values[i] > values[high] || std::isnan(values[high])) high = i;
    if (heading <= 0 && values[i] - values[low] >= least) {
      turns.push_back(low);
      heading = 1;
      high = i;
    } else if (heading >= 0 && values[high] - values[i] >= least) {
      turns.push_back(high);
      heading = -1;
      low = i;
    }
  }
  if (heading != 0) turns.push_back(heading > 0 ? high : low);
  return turns;
}

fuzzy::Table swing_ranges(const fuzzy::TableView& angles, Index lead, double usual) {
  require(angles.rows() > 0 && lead >= 0 && lead < angles.cols(), "there is no leading angle");
  const std::vector<double> curve(angles.col(lead).begin(), angles.col(lead).end());
  std::vector<Index> turns = turning_points(curve, std::max(usual / 4, 1.0));
  // The first and last swing may be cut short by the recording.
  if (turns.size() > 4) turns = {turns.begin() + 1, turns.end() - 1};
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
