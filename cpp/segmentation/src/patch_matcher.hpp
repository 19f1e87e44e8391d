// Whether the camera still shows the same view, judged by small patches of the scene's texture.
// Patches are compared by correlation, which a change of light leaves alone.
#pragma once

#include <optional>

#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

struct Shift {
  int right = 0, down = 0;

  bool any() const { return right != 0 || down != 0; }
};

class PatchMatcher {
 public:
  PatchMatcher() = default;
  explicit PatchMatcher(const Plane<float>& luma);

  /// How far the scene has moved in `luma`, or nothing if no small shift explains it. A scene with
  /// too little texture to tell counts as unmoved.
  std::optional<Shift> find_in(const Plane<float>& luma, float least_share) const;

  /// Shares of the patches that must be found: in a fairly clear view, and in one full of people.
  static constexpr float kClear = 0.45f, kCrowded = 0.17f;

  static constexpr int kSide = 12;

 private:
  struct Patch {
    int left, top, column;
    float mean;
    std::array<float, kSide * kSide> values;  ///< With a mean of 0 and a norm of 1.
  };

  static float correlation(const Patch& patch, const Plane<float>& luma, Shift shift);

  std::vector<Patch> patches_;
};

/// Moves a plane's content. What comes into view is taken from `beyond`.
Plane<float> shifted(const Plane<float>& plane, Shift shift, Plane<float> beyond);

}  // namespace limbwise::segment
