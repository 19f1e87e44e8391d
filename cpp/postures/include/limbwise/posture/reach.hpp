// How far each angle moves in each swing of an exercise. Rest between swings plays no part.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::posture {

/// (swing, angle): ranges between the turning points of the angle that leads the exercise.
/// `usual` is that angle's range in a good swing. Without a swing, the whole take counts as one.
/// A range is NaN where its angle was out of view, since its extreme may have been missed.
fuzzy::Table swing_ranges(const fuzzy::TableView& angles, Eigen::Index lead, double usual);

}  // namespace limbwise::posture
