// PReLU (He et al. 2015), then the maximum over windows whose stride equals their size.
// One pass does both. Channels are a multiple of 8, and `pool` divides the number of steps.
#pragma once

#include "limbwise/nn/sequences.hpp"

namespace limbwise::nn {

/// Values below zero are multiplied by their channel's entry of `leaks`.
void prelu_pool(const Sequences& input, const float* leaks, int pool, Sequences& output);

/// From the loss's gradient by each output, its gradient by each input and by each leak.
void prelu_pool_gradients(const Sequences& input, const float* leaks, const Sequences& grad_output,
                          Sequences& grad_input, float* grad_leaks);

}  // namespace limbwise::nn
