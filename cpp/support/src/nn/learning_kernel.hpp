#pragma once

#include <cstddef>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::nn {

struct Correlation {
  const float *input, *by_output;
  long input_stride, output_stride;
  int rows, inputs, outputs;
};

struct Pooling {
  const float *input, *leaks;
  int windows, pool, channels;
};

struct AdamStep {
  float *values, *mean, *square;
  const float* slopes;
  std::ptrdiff_t count;  // a multiple of 8
  float rate, mean_share, square_share;
};

/// The transposed input times `by_output`, packed as `multiply` reads weights; and its column sums.
LIMBWISE_KERNEL(void correlate(const Correlation&, float* packed, float* sums))
LIMBWISE_KERNEL(void activate(const Pooling&, float* output))
LIMBWISE_KERNEL(void activation_slopes(const Pooling&, const float* by_output, float* by_input,
                                       float* by_leak))
LIMBWISE_KERNEL(void descend(const AdamStep&))

}  // namespace limbwise::nn
