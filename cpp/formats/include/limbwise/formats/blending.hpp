// A blend of two poses cuts the corner of each bone's swing, and so shortens it.
#pragma once

#include "limbwise/body/skeleton.hpp"

namespace limbwise::formats {

/// Each bone points as in `blend`, and is as long as in `model`, where both have it.
body::Pose with_lengths_of(const body::Pose& model, const body::Pose& blend);

}  // namespace limbwise::formats
