// What refinement believes before it sees data: a quadratic penalty on Rules::parameters().
#pragma once

#include <array>

#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// Weights are drawn to zero and centres to where they start. Log widths are drawn to a sum of a
/// term for the rule and a term for the input, so that rules share a shape unless data object.
class Priors {
 public:
  enum Group { kConstants, kSlopes, kCentres, kShapes };
  static constexpr std::array kAll = {kConstants, kSlopes, kCentres, kShapes};
  using Strengths = std::array<double, kAll.size()>;

  Priors(const Rules& start, const Strengths& initial);

  Strengths strengths;
  Ridge ridge() const { return {strengths[kConstants], strengths[kSlopes]}; }

  /// Parameters less the values that they are drawn to.
  Vector deviation(const Rules& rules) const { return rules.parameters() - start_; }
  /// The part of a departure that a group penalises: an orthogonal projection.
  Vector part(Group group, const Vector& deviation) const;
  /// The number of dimensions in that part.
  double rank(Group group) const;

  /// The penalty is departure · pull(departure).
  Vector half_gradient(const Vector& deviation) const;
  /// Adds the matrix of `half_gradient` to the upper triangle of `hessian`.
  void add_to(Matrix& hessian) const;

 private:
  Index inputs_, rules_, weights_;
  Vector start_;
};

}  // namespace limbwise::fuzzy
