// The focal length f from limb lengths (paper A, §2.3). A wrong one misjudges how much nearer limbs
// grow, so bones fit worse. The effect is weak, so this is the posterior mean of log f under
//   -2 log p(f) = weight χ²(f) + (log(f / prior) / spread)²
#pragma once

#include <functional>

#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

struct Focal {
  double pixels;
  double spread;  ///< One standard deviation, as a share of `pixels`; 0 if it was given.
};

inline constexpr double kTypicalFocalSpread = 0.25;

/// A phone's main camera, about 26 mm in 35 mm terms.
Focal usual_focal(double image_width, double image_height);

/// The same pose, on the same pixels, if the focal length were `factor` times as long.
Estimate refocused(Estimate estimate, float factor);

/// `chi_square(pixels)` is called five times, perhaps in parallel.
Focal fit_focal(const Focal& prior, const std::function<double(double)>& chi_square);

}  // namespace limbwise::lift
