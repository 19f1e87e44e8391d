// Muon (Jordan et al. 2024). With the Nesterov momentum M = U S Vᵀ, by Newton-Schulz iteration:
//   W -= rate (U Vᵀ + decay W)
// These small networks learn as much from one pass with it as from three with Adam.
#pragma once

#include <vector>

#include "limbwise/nn/convolution.hpp"

namespace limbwise::nn {

/// Brings the singular values of a layer's weights, or of their gradients, near to 1.
void orthogonalise(const Convolution& layer, float* weights);

class Muon {
 public:
  /// Changes the layer's weights but not its biases, and overwrites their gradients.
  void step(const Convolution& layer, float* weights, float* gradients, float rate);

 private:
  std::vector<float> momentum_;
};

}  // namespace limbwise::nn
