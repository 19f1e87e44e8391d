// The training clips, in the form that samples are made from.
#pragma once

#include "limbwise/gesture/features.hpp"
#include "limbwise/nn/random.hpp"

namespace limbwise::gesture {

/// A clip, normalised and finely sampled over its moving extent and a margin.
struct Example {
  static constexpr int kFineSteps = 72;
  static constexpr float kMargin = 0.25f;

  Poses poses;
  int label = 0;
  float duration = 0;  ///< of the moving extent
  /// How often a sample is mirrored.
  float mirror_chance = 0;

  /// Adds `weight` times the pose at `phase` to a step; the movement runs from phase 0 to 1.
  void add_pose(float phase, float weight, Poses& to, int step) const;
  Poses play(const Eigen::ArrayXf& phases) const;
  /// The movement as it was done.
  Poses play(int steps = kSteps) const { return play(Eigen::ArrayXf::LinSpaced(steps, 0, 1)); }
};

/// Some of the examples, to draw from. Every class needs at least one.
class Pool {
 public:
  Pool(std::span<const Example> examples, int classes, const std::vector<bool>& left_out = {});

  int classes() const { return static_cast<int>(by_class_.size()); }
  std::span<const Example* const> of_class(int label) const { return by_class_[label]; }
  const Example& any_of(int label, nn::Random& random) const {
    return *by_class_[label][random.below(by_class_[label].size())];
  }
  /// Draws the classes in turn, so that a rare one is learnt as well as a common one, and each
  /// class's examples in a new order each time round.
  const Example& next_balanced(nn::Random& random);

 private:
  std::vector<std::vector<const Example*>> by_class_;
  std::size_t drawn_ = 0;
};

/// Half of the time for a class that is done with either side, less often for one that is done with
/// one side, and never for one whose mirror image is another class.
void set_mirror_chances(const Rig& rig, std::span<Example> examples, int classes);

/// About a third of the examples, as unlike the rest as a new person's would be: whole groups, or
/// else a cluster of each class. Every class keeps one.
std::vector<bool> choose_held_out(std::span<const Example> examples, int classes,
                                  std::span<const int> groups, nn::Random& random);

}  // namespace limbwise::gesture
