#pragma once

#include <cstddef>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::nn {

struct Correlation {
  const float *input, *grad_output;
  long input_stride, output_stride;
  int rows, inputs, outputs;
};

struct Pooling {
  const float *input, *leaks;
  int windows, pool, channels;
};

struct AdamStep {
  float *values, *mean, *square;
  const float* gradients;
  std::ptrdiff_t count;  // a multiple of 8
  float rate, mean_share, square_share;
};

/// The input's transpose times `grad_output`, packed for `multiply`; and its column sums.
LIMBWISE_KERNEL(void correlate(const Correlation&, float* packed, float* sums))
LIMBWISE_KERNEL(void activate(const Pooling&, float* output))
LIMBWISE_KERNEL(void activation_gradients(const Pooling&, const float* grad_output,
                                          float* grad_input, float* grad_leaks))
LIMBWISE_KERNEL(void adam_update(const AdamStep&))

}  // namespace limbwise::nn
