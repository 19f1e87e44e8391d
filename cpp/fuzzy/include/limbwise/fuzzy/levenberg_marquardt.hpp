// Fitting centres and widths to squared error, with the weights projected out.
// That is variable projection (Golub and Pereyra 1973), with the priors' matrix P:
//   (JᵀJ + P + damping) step = Jᵀ(targets - outputs) - P deviation
#pragma once

#include <algorithm>

#include "limbwise/fuzzy/priors.hpp"

namespace limbwise::fuzzy {

/// JᵀJ (upper triangle) and Jᵀ(targets - outputs), with the Jacobian J by Rules::parameters().
struct NormalEquations {
  Matrix hessian;
  Vector descent;
};
NormalEquations normal_equations(const Rules& rules, const Samples& samples);

/// 1 with at most two target values for each parameter, falling towards 0 with more.
inline double scarcity(Index parameters, const Samples& samples) {
  return std::min(2.0 * parameters / samples.targets.size(), 1.0);
}

/// The priors' strengths follow the evidence (MacKay, 1992), so noise is not fitted.
class LevenbergMarquardt {
 public:
  /// Every call takes the same samples.
  LevenbergMarquardt(Rules start, const Samples& samples, const Priors::Strengths& strengths,
                     double damping);

  void run(const Samples& samples, int steps);

  const Rules& rules() const { return rules_; }
  const Priors& priors() const { return priors_; }
  /// The mean squared error expected on new samples, by generalised cross-validation.
  double expected_error(const Samples& samples) const;

 private:
  double squared_error() const;
  bool factorise_damped(const Matrix& hessian, double damping);
  void follow_evidence(const Samples& samples);

  Rules rules_;
  Priors priors_;
  double cost_, damping_;
  double determined_ = 0;  // how many parameters the data decide, rather than the priors
  Matrix factor_;
};

}  // namespace limbwise::fuzzy
