// From a layout's named keypoints to the body's joints.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// Every keypoint name that may be given. Those with no joint, such as fingers, are passed over.
std::vector<std::string> known_keypoints();

class KeypointMap {
 public:
  /// Throws on a name that is unknown or repeated.
  explicit KeypointMap(std::span<const std::string> names);

  std::size_t size() const { return size_; }

  /// Whether the layout has points that only detectors give, such as the nose or the heels.
  bool has_landmarks() const { return has_landmarks_; }

  /// One frame's rays. `xy` holds `size()` pixels; `confidence` as many values, or is null.
  Observation rays(const double* xy, const double* confidence, const body::Lens& lens) const;

 private:
  /// A joint lies midway between two keypoints. The first source that a frame shows is used.
  struct Source {
    int joint, a, b;
  };
  std::vector<Source> sources_;
  std::size_t size_;
  bool has_landmarks_ = false;
};

}  // namespace limbwise::lift
