#pragma once

#include <map>
#include <optional>

#include "body/bindings/poses.hpp"
#include "limbwise/body/motion_frames.hpp"

namespace limbwise::bindings {

/// `_core.body.MotionView`: a view that keeps its arrays alive.
class HeldMotion {
 public:
  using Named = std::map<std::string, Array<double>, std::less<>>;

  HeldMotion(const Array<double>& times, Array<double> positions, Named landmarks, Named rotations,
             std::optional<Array<bool>> contacts);
  HeldMotion(const HeldMotion&) = delete;

  const body::MotionView& view() const { return view_; }

 private:
  std::vector<double> times_;
  Array<double> positions_;
  Named landmarks_, rotations_;
  std::optional<Array<bool>> contacts_;
  body::MotionView view_;
};

}  // namespace limbwise::bindings
