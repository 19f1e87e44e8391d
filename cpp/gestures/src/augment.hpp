// How another person, on another day and before another camera, might have done an example.
#pragma once

#include "gestures/src/examples.hpp"

namespace limbwise::gesture {

/// The example cut and paced differently, perhaps with limbs from others of its class, normalised
/// as a new clip would be, and with another build, posture, reach and viewpoint. `strength`
/// multiplies the changes.
Poses augmented_sample(const Example& example, const Pool& pool, const Rig& rig, float strength,
                       nn::Random& random);

}  // namespace limbwise::gesture
