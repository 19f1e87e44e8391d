// How another person, on another day and before another camera, might have done an example.
#pragma once

#include "gestures/src/examples.hpp"
#include "limbwise/gesture/model.hpp"

namespace limbwise::gesture {

/// `kSteps` values from `first` to `last`, at a pace that varies by about `drift`.
Eigen::ArrayXf uneven_steps(float first, float last, nn::Random& random, float drift);

/// Normalises the poses as a new clip's would be, and changes build, posture, reach and viewpoint.
void augment(const Rig& rig, Poses& poses, nn::Random& random);

/// The example cut and paced differently, perhaps with limbs from others of its class, augmented.
Poses augmented_sample(const Example& example, const Pool& pool, const Rig& rig,
                       nn::Random& random);

/// For the spotter: a window, with its context, on a made-up recording of gestures and rests.
/// `target` gets each class's probability, and last that of a window which holds no whole gesture.
Poses window_on_scene(Pool& pool, const Model& model, nn::Random& random, std::span<float> target);

}  // namespace limbwise::gesture
