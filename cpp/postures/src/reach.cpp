#include "limbwise/posture/reach.hpp"

#include "limbwise/body/curves.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::posture {

using Eigen::Index;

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
      body::turning_points(curve, std::vector(curve.size(), std::max(usual / 4, 1.0)));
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
