// A trained fuzzy network, in users' units.
#pragma once

#include "limbwise/fuzzy/scaling.hpp"

namespace limbwise::fuzzy {

inline constexpr Index kMaxInputs = 1000, kMaxOutputs = 1000, kMaxRules = 1000;

struct Network {
  Scaling input, output;
  Rules rules;
  Loss loss = Loss::kSquared;
  /// (2, output): the least and greatest target. Between and beyond the samples, blended planes
  /// can reach any height, so values stay within a quarter of this range of it. One rule is a
  /// plain linear fit, and is not held.
  Matrix extremes;

  /// Throws unless the parts fit each other and are finite.
  void check() const;

  /// (sample, output): values, or probabilities for cross-entropy.
  Table predict(const TableView& inputs) const;
  /// (sample, rule): each rule's share of the answer.
  Table shares(const TableView& inputs) const;

  /// (sample, output): targets less answers, in the deviations of `units`.
  Matrix errors(const TableView& inputs, const TableView& targets, const Scaling& units) const;

  Samples standardise(const TableView& inputs, const TableView& targets) const;
  /// Adopts other scalings. The premises stay where they are in users' units; the weights must
  /// be learnt again.
  void rescale(Scaling new_input, Scaling new_output);
};

}  // namespace limbwise::fuzzy
