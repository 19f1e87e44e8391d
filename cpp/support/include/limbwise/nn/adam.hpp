// Adam (Kingma and Ba 2015), with bias-corrected means m of the gradient and v of its square:
//   value -= rate m / (√v + 1e-8),  β₁ = 0.9, β₂ = 0.99
#pragma once

#include <span>
#include <vector>

namespace limbwise::nn {

class Adam {
 public:
  /// The number of values is a multiple of 8, and the same at every step.
  void step(std::span<float> values, std::span<const float> gradients, float rate);

 private:
  std::vector<float> mean_, square_;
  int steps_ = 0;
};

}  // namespace limbwise::nn
