// Fitting centres and widths to squared error, with the weights projected out.
// That is variable projection (Golub and Pereyra 1973), with the priors' matrix P:
//   (JᵀJ + P + damping) step = Jᵀ(targets - outputs) - P deviation
#pragma once

#include <algorithm>

#include "limbwise/fuzzy/anchors.hpp"
#include "limbwise/fuzzy/priors.hpp"

namespace limbwise::fuzzy {

/// JᵀJ (upper triangle) and Jᵀ(targets - outputs), with the Jacobian J by Rules::parameters().
struct NormalEquations {
  Matrix hessian;
  Vector descent;
};
NormalEquations normal_equations(const Rules& rules, const Samples& samples);
/// Adds the same for the anchors' gaps, whose targets are zero.
void add_anchors(const Rules& rules, const Anchors& anchors, NormalEquations& sums);

/// 1 with at most two target values for each parameter, falling towards 0 with more.
inline double scarcity(Index parameters, const Samples& samples) {
  return std::min(2.0 * parameters / samples.values(), 1.0);
}

/// Where rules are anchored, and what a gap that is just tolerable costs, in mean squared errors.
struct Anchoring {
  /// Centres stay within the range of these inputs. With none, rules are free.
  const Matrix* sites;
  double price;
};

/// The priors' strengths follow the evidence (MacKay, 1992), so noise is not fitted.
class LevenbergMarquardt {
 public:
  /// The samples and sites must outlive it. `noise` is a first guess at the mean squared error.
  LevenbergMarquardt(Rules start, const Samples& samples, const Anchoring& anchoring, double noise);

  /// It stops early once three steps lower the cost by less than the share `tolerance`.
  void run(int steps, double tolerance = 0);

  const Rules& rules() const { return rules_; }
  const Priors& priors() const { return priors_; }
  const Anchors& anchors() const { return anchors_; }
  double mean_squared_error() const { return squared_error() / samples_->values(); }
  /// The mean squared error expected on new samples, by generalised cross-validation.
  double expected_error() const;

 private:
  double squared_error() const;
  bool factorise_damped(const Matrix& hessian, double damping);
  double project(Rules& rules) const;
  void step(const NormalEquations& sums);
  void follow_evidence();

  const Samples* samples_;
  Anchoring anchoring_;
  Rules rules_;
  Priors priors_;
  Anchors anchors_;
  double cost_, damping_;
  double determined_ = 0;  // how many parameters the data decide, rather than the priors
  Matrix factor_;
};

}  // namespace limbwise::fuzzy
