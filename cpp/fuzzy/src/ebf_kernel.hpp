#pragma once

#include <cstddef>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::fuzzy {

using Index = std::ptrdiff_t;  // Eigen's, which a kernel may not include.

/// Arrays over samples are columns `stride` apart, with room up to a whole vector.
struct EbfJob {
  // Sharpness is 1 / (width √(2 ln 2)); an intercept is a conclusion at the origin.
  const double *centres, *sharpness, *weights, *intercepts, *inputs;
  double *shares, *coverage, *conclusions, *outputs;
  Index rules, input_count, output_count, samples, stride;
  bool outputs_only;
};

struct RegressorJob {
  const double *centres, *inputs, *shares;
  Index rules, input_count, samples, stride;
};

LIMBWISE_KERNEL(void evaluate_rules(const EbfJob&))
LIMBWISE_KERNEL(void write_float_regressors(const RegressorJob&, float* into, Index stride))
LIMBWISE_KERNEL(void write_double_regressors(const RegressorJob&, double* into, Index stride))
/// Zeroes the values whose products would be subnormal, which is slow.
LIMBWISE_KERNEL(void flush_tiny(float* values, Index count))
LIMBWISE_KERNEL(void standardise_column(const double* values, Index stride, Index count,
                                        double mean, double inverse, double* into))

}  // namespace limbwise::fuzzy
