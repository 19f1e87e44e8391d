// PReLU (He et al. 2015), then the maximum over windows whose stride equals their size.
// One pass does both. Channels are a multiple of 8, and `pool` divides the number of steps.
#pragma once

#include "limbwise/nn/sequences.hpp"

namespace limbwise::nn {

/// Values below zero are multiplied by their channel's entry of `leaks`.
void prelu_pool(const Sequences& input, const float* leaks, int pool, Sequences& output);

/// From the loss's slope by each output, its slope by each input and by each leak.
void prelu_pool_slopes(const Sequences& input, const float* leaks, const Sequences& by_output,
                       Sequences& by_input, float* by_leak);

}  // namespace limbwise::nn
