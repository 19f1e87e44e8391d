// The layer of ellipsoidal basis functions (paper A, Eq. 4 and 5), and the network's output.
//   φⱼ = exp(-Σᵢ (xᵢ - centreᵢⱼ)² / 2 widthᵢⱼ²),  output = Σⱼ φⱼ conclusionⱼ / Σⱼ φⱼ
#pragma once

#include <algorithm>

#include "limbwise/fuzzy/scaling.hpp"

namespace limbwise::fuzzy {

/// Evaluates rules on a block of samples, and holds the results. It is safe far from every rule,
/// since strengths are taken relative to the best.
class EbfLayer {
 public:
  /// A multiple of every vector width, and no power of two, which would crowd the cache's sets.
  static constexpr Index kBlock = 288;

  /// `inputs` has at most `kBlock` rows.
  void evaluate(const Rules& rules, const Columns& inputs);
  /// The same from users' units. With `outputs_only`, shares and conclusions are void.
  void evaluate(const Rules& rules, const Scaling& scaling, const TableView& inputs,
                bool outputs_only);

  /// Calls `visit(first, count)` with each block of `inputs` evaluated.
  template <class Visit>
  void sweep(const Rules& rules, const Matrix& inputs, Visit visit) {
    for (Index first = 0; first < inputs.rows(); first += kBlock) {
      evaluate(rules, inputs.middleRows(first, std::min(kBlock, inputs.rows() - first)));
      visit(first, count_);
    }
  }

  Index count() const { return count_; }
  auto inputs() const { return inputs_.topRows(count_); }
  /// (sample, rule); each row sums to 1.
  auto shares() const { return shares_.topRows(count_); }
  /// Scales each sample's shares, and with them its regressors, by the root of its weight.
  void weigh(const Eigen::Ref<const Vector>& weights);
  /// The log of each sample's best firing strength.
  auto coverage() const { return coverage_.head(count_); }
  auto outputs() const { return outputs_.topRows(count_); }
  /// (sample, output): what one rule concludes.
  auto conclusions(Index rule) const {
    return conclusions_.block(0, rule * outputs_.cols(), count_, outputs_.cols());
  }

  /// Writes what the weights multiply into the top left of `into`: (sample, rule * term).
  template <class Into>
  void regressors(const Rules& rules, Into& into) const {
    write_regressors(rules, into.data(), into.outerStride());
  }

  /// The same for the first sample alone, into the head of `row`.
  void first_regressors(const Rules& rules, Vector& row) const;

 private:
  void write_regressors(const Rules& rules, float* into, Index stride) const;
  void write_regressors(const Rules& rules, double* into, Index stride) const;
  void make_room(Index samples, Index inputs);
  void fire(const Rules& rules, bool outputs_only);

  Index count_ = 0;
  Matrix inputs_, shares_, conclusions_, outputs_, sharpness_, intercepts_;
  Vector coverage_;
};

/// Turns each row of logits into probabilities.
void softmax(Eigen::Ref<Matrix> logits);

}  // namespace limbwise::fuzzy
