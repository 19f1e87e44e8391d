// The focal length from limb lengths. A wrong one misjudges how much nearer limbs grow, and how far
// a person who grows has come, so bones fit worse. The effect is weak, so it is weighed against
// the usual field of view.
#pragma once

#include <functional>

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

struct Focal {
  double pixels;
  double spread;  ///< One standard deviation, as a share of `pixels`; 0 if it was given.
};

inline constexpr double kUsualFocalSpread = 0.25;

/// A phone's main camera, about 26 mm in 35 mm terms.
Focal usual_focal(double image_width, double image_height);

/// The same pose, on the same pixels, if the focal length were `factor` times as long.
Estimate refocused(Estimate estimate, float factor);

/// `misfit(pixels)` is a sum of squared deviations. It is called five times, perhaps in parallel.
Focal fit_focal(const Focal& prior, const std::function<double(double)>& misfit);

}  // namespace limbwise::lift
