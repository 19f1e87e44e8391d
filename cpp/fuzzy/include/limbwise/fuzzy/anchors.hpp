// What keeps rules readable. Left alone, overlapping rules offset each other with conclusions far
// from any answer. So each is tied to the network's answer where it fires most: at its centre, and
// at the sample of which it has the greatest share. A gap is its conclusion less that answer.
#pragma once

#include "limbwise/fuzzy/error_reduction.hpp"

namespace limbwise::fuzzy {

/// The penalty Σ strength · gap². Anchors are in the order: all centres, then all samples.
class Anchors {
 public:
  /// None.
  Anchors() = default;
  /// At first, a gap that is just tolerable costs `price`.
  Anchors(const Rules& rules, const Matrix& inputs, double price);

  Index count() const { return strengths_.size(); }
  const Vector& strengths() const { return strengths_; }

  /// (anchor, rule * term): what the weights multiply to give the gaps.
  Matrix regressors(const Rules& rules) const;
  /// (anchor, output). For classes they are gaps in probability, doubled.
  Matrix gaps(const Rules& rules, Loss loss) const;
  /// (anchor, centres and log widths): the derivatives of gap · that anchor's row of `directions`.
  Matrix premise_derivatives(const Rules& rules, const Matrix& directions) const;

  /// Rotates the penalty into a factor that lacks it.
  void add_to(OrthogonalLeastSquares& fit, const Rules& rules) const;

  /// Follows the rules to their samples, tightens the anchors whose gaps are too wide and slackens
  /// the others, down to `price`.
  void adapt(const Rules& rules, const Matrix& inputs, double price, Loss loss);

 private:
  Matrix points(const Rules& rules) const;

  Matrix peaks_;  // (rule, input)
  Vector strengths_;
};

/// Fits the weights to `samples` by squared error, and then closes each gap that is still too wide,
/// at the centres or among `real`. Returns what closing them adds to the mean squared error.
double close_gaps(Rules& rules, const Samples& samples, const Ridge& ridge, const Anchors& anchors,
                  const Samples& real);

/// For rules that are not refined, whose gaps may be dear to close: adds anchors to `fit`, as firm
/// as adds about half to its residual at most, and takes its weights.
void narrow_gaps(Rules& rules, OrthogonalLeastSquares& fit, const Samples& samples, Loss loss);

}  // namespace limbwise::fuzzy
