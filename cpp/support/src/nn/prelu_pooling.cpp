#include "limbwise/nn/prelu_pooling.hpp"

#include "support/src/nn/learning_kernel.hpp"

namespace limbwise::nn {

void prelu_pool(const Sequences& input, const float* leaks, int pool, Sequences& output) {
  output.resize(input.count(), input.steps() / pool, input.channels());
  const auto kernel = LIMBWISE_DISPATCH(activate);
  for (int i = 0; i < input.count(); ++i) {
    kernel({input[i].data, leaks, output.steps(), pool, input.channels()}, output[i].data);
  }
}

void prelu_pool_gradients(const Sequences& input, const float* leaks, const Sequences& grad_output,
                          Sequences& grad_input, float* grad_leaks) {
  grad_input.resize_like(input);
  std::fill_n(grad_leaks, input.channels(), 0.f);
  const int windows = grad_output.steps();
  const auto kernel = LIMBWISE_DISPATCH(activation_gradients);
  for (int i = 0; i < input.count(); ++i) {
    kernel({input[i].data, leaks, windows, input.steps() / windows, input.channels()},
           grad_output[i].data, grad_input[i].data, grad_leaks);
  }
}

}  // namespace limbwise::nn
