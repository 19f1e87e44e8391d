// Choosing the examples that a model keeps, and how far from them a gesture may stray.
#pragma once

#include "gestures/src/examples.hpp"
#include "limbwise/gesture/exemplars.hpp"

namespace limbwise::gesture {

/// `groups` says who did each example, or is empty.
Exemplars learn_exemplars(const Rig& rig, std::span<const Example> examples, int classes,
                          std::span<const int> groups);

}  // namespace limbwise::gesture
