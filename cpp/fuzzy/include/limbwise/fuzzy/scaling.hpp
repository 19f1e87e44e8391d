// Between users' units and standard deviations.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

struct Scaling {
  /// A column that never varies has scale 0, and standardises to 0.
  Vector means, scales;

  static Scaling of(const TableView& values);
  static Scaling identity(Index columns) { return {Vector::Zero(columns), Vector::Ones(columns)}; }

  /// Results are held within a million deviations, so that their squares stay finite.
  void standardise(const TableView& values, Eigen::Ref<Matrix> into) const;
  Matrix standardised(const TableView& values) const;
};

/// Throws, naming the first cell that is NaN, infinite or beyond 1e300.
void require_finite(const TableView& values, const char* name, Index first_row = 0);

}  // namespace limbwise::fuzzy
