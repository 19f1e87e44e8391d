// From frames to the working size, and back.
#pragma once

#include "limbwise/segment/segmenter.hpp"
#include "segmentation/src/plane.hpp"

namespace limbwise::segment {

class Scale {
 public:
  explicit Scale(int working_pixels) : working_pixels_(working_pixels) {}

  /// Checks the frame. The first one fixes the size.
  void shrink(const Frame& frame, Colours& colours);
  /// Checks the skeletons. A joint that is not finite, or far outside, becomes unknown.
  std::vector<Skeleton> shrink(std::span<const Skeleton> skeletons) const;

  /// Labels at the frame's size. Along the mask's outline, each pixel of the frame takes the label
  /// of the nearby working pixel whose colour is most like its own.
  template <class Label>
  std::vector<Label> enlarge(const Plane<Label>& labels, const Mask& mask, const Colours& colours,
                             const Frame& frame) const;
  Box enlarge(const Box& box) const;
  std::vector<std::uint8_t> enlarge_to_rgb(const Colours& colours) const;

 private:
  void check(const Frame& frame) const;

  int working_pixels_, width_ = 0, height_ = 0, factor_ = 1;
};

/// Calls `task` with each of a skeleton's joints.
template <class Task>
void each_joint(Skeleton& skeleton, Task task) {
  task(skeleton.head);
  for (auto& [shoulder, elbow, wrist, hand, hip, knee, ankle, heel, toe] : skeleton.sides) {
    for (Joint* it : {&shoulder, &elbow, &wrist, &hand, &hip, &knee, &ankle, &heel, &toe})
      task(*it);
  }
}

}  // namespace limbwise::segment
