// Distances for finding neighbours, where single precision is enough.
#pragma once

#include <Eigen/Core>
#include <algorithm>

namespace limbwise::fuzzy {

/// From `point`, a row, to each row of `rows`.
template <class Rows, class Point>
void squared_distances(const Rows& rows, const Point& point, Eigen::Ref<Eigen::ArrayXf> into) {
  const auto along = [&](Eigen::Index i) { return (rows.col(i).array() - point(i)).square(); };
  Eigen::Index i = rows.cols() % 2;
  if (i == 1) {
    into = along(0);
  } else {
    into.setZero();
  }
  for (; i < rows.cols(); i += 2) into += along(i) + along(i + 1);
}

/// The value that has `rank` smaller ones.
inline float ranked(Eigen::ArrayXf values, Eigen::Index rank) {
  std::partial_sort(values.data(), values.data() + rank + 1, values.data() + values.size());
  return values[rank];
}

}  // namespace limbwise::fuzzy
