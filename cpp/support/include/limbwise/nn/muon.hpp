// Muon (Jordan et al. 2024): a step along the momentum with its singular values evened out. These
// small networks learn as much from one pass with it as from three with Adam.
#pragma once

#include <vector>

#include "limbwise/nn/convolution.hpp"

namespace limbwise::nn {

/// Brings the singular values of a layer's weights, or of their slopes, near to 1.
void orthogonalise(const Convolution& layer, float* weights);

class Muon {
 public:
  /// Changes the layer's weights but not its biases, and overwrites their slopes.
  void step(const Convolution& layer, float* weights, float* slopes, float rate);

 private:
  std::vector<float> momentum_;
};

}  // namespace limbwise::nn
