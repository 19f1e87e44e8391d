// Choosing the examples that a model keeps, and how far from them a gesture may stray.
#pragma once

#include "gestures/src/examples.hpp"
#include "limbwise/gesture/exemplars.hpp"

namespace limbwise::gesture {

struct Variety {
  Exemplars exemplars;
  /// From 0 to 1: how little the examples show of the differences between people.
  float narrowness;
};

/// `groups` says who did each example, or is empty.
Variety learn_exemplars(const Rig& rig, std::span<const Example> examples, int classes,
                        std::span<const int> groups);

}  // namespace limbwise::gesture
