#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::nn {

struct Operands {
  const float* input;
  float* output;
  long input_stride, output_stride;
  int rows, inputs, outputs;
};

LIMBWISE_KERNEL(void multiply(const Operands&, const float* packed, const float* bias, bool add))
LIMBWISE_KERNEL(void swiglu(const Operands&))
LIMBWISE_KERNEL(void rms_norm(const Operands&))

}  // namespace limbwise::nn
