#include "limbwise/nn/convolution.hpp"

#include "support/src/nn/dense_kernel.hpp"
#include "support/src/nn/learning_kernel.hpp"

namespace limbwise::nn {

// A window's rows lie end to end, so overlapping rows turn the convolution into a dense product.
void Convolution::apply(const float* parameters, Rows<const float> input, int rows,
                        Rows<float> output) const {
  const Operands job{input[-(width / 2)], output.data, input.stride, output.stride, rows,
                     width * inputs,      outputs};
  LIMBWISE_DISPATCH(multiply)(job, parameters, parameters + weights(), false);
}

void Convolution::parameter_gradients(Rows<const float> input, Rows<const float> grad_output,
                                      int rows, float* grad_parameters) const {
  const Correlation job{
      input[-(width / 2)], grad_output.data, input.stride, grad_output.stride, rows,
      width * inputs,      outputs};
  LIMBWISE_DISPATCH(correlate)(job, grad_parameters, grad_parameters + weights());
}

// Gradients flow back through the same window, reversed in time and with its two ends exchanged.
void Convolution::input_gradients(const float* parameters, Rows<const float> grad_output, int rows,
                                  Rows<float> grad_input) const {
  constexpr int kGroup = Dense::kGroup;
  const Convolution reverse{width, outputs, inputs};
  AlignedFloats reversed(reverse.parameters());
  for (int step = 0; step < width; ++step) {
    for (int o = 0; o < outputs; o += kGroup) {
      for (int i = 0; i < inputs; i += kGroup) {
        const float* from = parameters + (o * width + step * kGroup) * inputs + i * kGroup;
        float* to = &reversed[(i * width + (width - 1 - step) * kGroup) * outputs + o * kGroup];
        for (int a = 0; a < kGroup; ++a) {
          for (int b = 0; b < kGroup; ++b) to[a * kGroup + b] = from[b * kGroup + a];
        }
      }
    }
  }
  reverse.apply(reversed.data(), grad_output, rows, grad_input);
}

}  // namespace limbwise::nn
