// Samples for the spotter's network: windows on made-up recordings of gestures and rests.
#pragma once

#include "gestures/src/examples.hpp"
#include "limbwise/gesture/model.hpp"

namespace limbwise::gesture {

/// The poses in a window and its context. `target` gets each class's probability, and last that of
/// a window which holds no whole gesture.
Poses window_on_scene(Pool& pool, const Model& model, nn::Random& random, std::span<float> target);

}  // namespace limbwise::gesture
