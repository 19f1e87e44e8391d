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

void prelu_pool_slopes(const Sequences& input, const float* leaks, const Sequences& by_output,
                       Sequences& by_input, float* by_leak) {
  by_input.resize_like(input);
  std::fill_n(by_leak, input.channels(), 0.f);
  const int windows = by_output.steps();
  const auto kernel = LIMBWISE_DISPATCH(activation_slopes);
  for (int i = 0; i < input.count(); ++i) {
    kernel({input[i].data, leaks, windows, input.steps() / windows, input.channels()},
           by_output[i].data, by_input[i].data, by_leak);
  }
}

}  // namespace limbwise::nn
