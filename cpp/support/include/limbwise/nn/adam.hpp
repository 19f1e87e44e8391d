// Adam (Kingma and Ba 2015).
#pragma once

#include <span>
#include <vector>

namespace limbwise::nn {

class Adam {
 public:
  /// The number of values is a multiple of 8, and the same at every step.
  void step(std::span<float> values, std::span<const float> slopes, float rate);

 private:
  std::vector<float> mean_, square_;
  int steps_ = 0;
};

}  // namespace limbwise::nn
