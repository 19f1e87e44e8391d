// Sliding-window convolution over time. With a width of 1 it is a fully connected layer.
//   output[t] = bias + Σₖ Wₖ input[t + k - width / 2]
#pragma once

#include <cstddef>

#include "limbwise/nn/dense.hpp"

namespace limbwise::nn {

/// The shape of a layer; the caller keeps its parameters. They are the weights, in the order
/// (group of 16 outputs, step of the window, input, output in the group), and then the biases.
///
/// A window wider than 1 reads beyond the first and last row, and needs rows that lie end to end.
struct Convolution {
  int width, inputs;
  int outputs;  ///< A multiple of `Dense::kGroup`.

  std::size_t weights() const { return static_cast<std::size_t>(width) * inputs * outputs; }
  std::size_t parameters() const { return weights() + outputs; }

  void apply(const float* parameters, Rows<const float> input, int rows, Rows<float> output) const;

  /// From the loss's gradient by each output, its gradient by each parameter.
  void parameter_gradients(Rows<const float> input, Rows<const float> grad_output, int rows,
                           float* grad_parameters) const;
  /// Likewise by each input. `inputs` must be a multiple of `Dense::kGroup`.
  void input_gradients(const float* parameters, Rows<const float> grad_output, int rows,
                       Rows<float> grad_input) const;
};

}  // namespace limbwise::nn
