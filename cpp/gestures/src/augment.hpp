// How another person, on another day and before another camera, might have done an example.
#pragma once

#include "gestures/src/examples.hpp"

namespace limbwise::gesture {

/// `kSteps` values from `first` to `last`, at a pace that strays by about `drift`.
Eigen::ArrayXf uneven_steps(float first, float last, nn::Random& random, float drift);

/// Normalises the poses as a new clip's would be, and changes build, posture, reach and viewpoint.
void restyle(const Rig& rig, Poses& poses, nn::Random& random);

/// The example cut and paced differently, perhaps with limbs from others of its class, restyled.
Poses variation_of(const Example& example, const Pool& pool, const Rig& rig, nn::Random& random);

}  // namespace limbwise::gesture
