// Swings that change the pose alike: a candidate for a set.
#pragma once

#include "measures/src/swings.hpp"

namespace limbwise::measures {

class Candidate {
 public:
  explicit Candidate(const Swing& first) { add(first); }

  /// How like the others it is, on either side: up to 1, or 0 if it is another movement.
  float likeness(const Swing& swing) const;
  void add(Swing swing);

  const std::vector<Swing>& swings() const { return swings_; }
  double start() const { return swings_.front().start; }
  double end() const { return swings_.back().end; }
  const PoseFeatures& change() const { return usual_; }
  /// The norm of that change.
  float size() const { return size_; }
  Shape shape() const { return {rest_.mean(), usual_, bow_.mean()}; }
  const Retrieved& name(const Catalogue& catalogue) const;

 private:
  /// Whether it is the latest repetition again: now ended, or as the other side's curve shows it.
  bool repeats(const Swing& swing) const;

  std::vector<Swing> swings_;
  FeatureMean rest_, change_, bow_;
  PoseFeatures usual_;
  float size_ = 0;
  mutable std::optional<Retrieved> name_;
};

/// Adds a swing to the likest of one curve's candidates, or starts another.
void sort_into(std::vector<Candidate>& candidates, const Swing& swing);

}  // namespace limbwise::measures
