#include "limbwise/fuzzy/growth.hpp"

#include <cmath>

namespace limbwise::fuzzy {
namespace {

constexpr double kSameCentre = 0.05, kMinWidth = 0.1;
/// Width by distance, at which the rule fires with strength 1/4 at its neighbour's centre.
constexpr double kOverlap = 0.6;

}  // namespace

Index nearest_membership(const Rules& rules, const Vector& sample, Index input) {
  Index nearest;
  (rules.centres.row(input).array() - sample[input]).abs().minCoeff(&nearest);
  return nearest;
}

Rules candidate_rules(const Rules& rules, const Matrix& samples) {
  Rules made{Matrix(rules.inputs(), 0), Matrix(rules.inputs(), 0), Matrix(0, rules.outputs())};
  for (const Vector sample : samples.colwise()) {
    const double distance = (rules.centres.colwise() - sample).colwise().norm().minCoeff();
    Vector centre = sample;
    for (Index i = 0; i < rules.inputs(); ++i) {
      const double existing = rules.centres(i, nearest_membership(rules, sample, i));
      if (std::abs(existing - sample[i]) < kSameCentre) centre[i] = existing;
    }
    for (const double width : {kOverlap * distance, kOverlap * distance / 2}) {
      made.add(centre, Vector::Constant(rules.inputs(), std::max(width, kMinWidth)));
    }
  }
  return made;
}

}  // namespace limbwise::fuzzy
