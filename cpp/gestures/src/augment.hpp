// How another person, on another day and before another camera, might have done an example.
#pragma once

#include "gestures/src/examples.hpp"

namespace limbwise::gesture {

/// `kSteps` values from `first` to `last`, at a pace that varies by about `drift`.
Eigen::ArrayXf uneven_steps(float first, float last, nn::Random& random, float drift);

/// Normalises the poses as a new clip's would be, and changes build, posture, reach and viewpoint.
/// `strength` multiplies the changes.
void augment(const Rig& rig, Poses& poses, float strength, nn::Random& random);

/// The example cut and paced differently, perhaps with limbs from others of its class, augmented.
Poses augmented_sample(const Example& example, const Pool& pool, const Rig& rig, float strength,
                       nn::Random& random);

}  // namespace limbwise::gesture
