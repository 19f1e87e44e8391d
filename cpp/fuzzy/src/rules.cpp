#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

void Rules::add(const Vector& centre, const Vector& width) {
  const Index rule = count();
  centres.conservativeResize(Eigen::NoChange, rule + 1);
  widths.conservativeResize(Eigen::NoChange, rule + 1);
  weights.conservativeResize((rule + 1) * terms(), Eigen::NoChange);
  centres.col(rule) = centre;
  widths.col(rule) = width.cwiseMax(kNarrowest).cwiseMin(kWidest);
  weights.bottomRows(terms()).setZero();
}

void Rules::remove(Index rule) {
  const Index later = count() - 1 - rule;
  for (Matrix* premises : {&centres, &widths}) {
    premises->middleCols(rule, later) = premises->rightCols(later).eval();
    premises->conservativeResize(Eigen::NoChange, rule + later);
  }
  weights.middleRows(rule * terms(), later * terms()) = weights.bottomRows(later * terms()).eval();
  weights.conservativeResize(count() * terms(), Eigen::NoChange);
}

Vector Rules::parameters() const {
  Vector values(weights.size() + 2 * centres.size());
  values << weights.reshaped(), centres.reshaped(), widths.array().log().reshaped();
  return values;
}

void Rules::set_parameters(const Vector& values) {
  weights.reshaped() = values.head(weights.size());
  centres.reshaped() = values.segment(weights.size(), centres.size());
  widths.reshaped() = values.tail(widths.size()).array().exp().max(kNarrowest).min(kWidest);
}

}  // namespace limbwise::fuzzy
