// Weight learning and error reduction by orthogonal least squares (paper A, Eq. 7 to 10).
// With regressors A and the ridge Λ, the weights w minimise |A w - y|² + wᵀΛw, and a rule's error
// reduction is wⱼᵀ Cⱼⱼ⁻¹ wⱼ, where C = (AᵀA + Λ)⁻¹. Λ must be positive.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// Penalties on squared weights. They keep the problem's rank full.
struct Ridge {
  double constant = 0.01, slope = 0.05;

  Vector diagonal(const Rules& rules) const;
};

class Anchors;

/// The triangular factor R of the regressors, and the targets in its orthogonal basis.
class OrthogonalLeastSquares {
 public:
  OrthogonalLeastSquares() = default;
  OrthogonalLeastSquares(const Rules& rules, const Samples& samples, const Ridge& ridge,
                         const Anchors* anchors = nullptr);

  /// Rotates one more sample in. `row` is its regressors, then its targets, and is used up.
  void add(Vector& row);
  void solve(Matrix& weights) const;

  /// The sum of squared errors and the penalties.
  double residual() const { return residual_; }

  struct Reductions {
    Vector of_rules, of_terms;
  };
  /// How far each rule, and each single term, lowers the residual when it is the last to be
  /// added. Unlike the paper's ratios, these do not depend on the order of the rules.
  Reductions reductions() const;

  /// How far each of `candidates` would lower the residual, with the shares of `rules` held as they
  /// are. Its terms border the factor, which is not made again. Nothing may have been added.
  Vector reductions_of(const Rules& candidates, const Rules& rules, const Samples& samples,
                       const Ridge& ridge) const;

 private:
  Index terms_ = 0;
  Table factor_;  // [R, rotated targets], in the root-free form of algebra_kernel.hpp
  double residual_ = 0;
};

}  // namespace limbwise::fuzzy
