// Setting a model's confidence from examples that it has not learnt.
#pragma once

#include "gestures/src/exemplar_learning.hpp"
#include "limbwise/gesture/model.hpp"

namespace limbwise::gesture {

/// Sets `inverse_temperature` (temperature scaling; Guo et al. 2017) and what counts as familiar.
/// The fewer the examples, the nearer both stay to values that suit most sets.
void calibrate(Model& model, std::span<const Activations> held_out, std::span<const int> labels,
               const Variety& variety, float examples_a_class);

}  // namespace limbwise::gesture
