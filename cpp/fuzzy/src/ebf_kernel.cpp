#include "fuzzy/src/ebf_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::fuzzy::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr double kLn2 = 0.6931471805599453;

/// 2^-x for x from 0 on, to ten digits. Beyond 58 it gives 0, which keeps subnormal numbers out
/// of later sums.
inline Doubles exp2_negative(Doubles x) {
  constexpr double kRounder = 0x1.8p52 + 1023;  // Leaves a biased exponent in the low bits.
  const Doubles rounded = kRounder - x, rest = (kRounder - rounded) - x;
  constexpr double k1 = kLn2, k2 = k1 * k1 / 2, k3 = k2 * k1 / 3, k4 = k3 * k1 / 4;
  constexpr double k5 = k4 * k1 / 5, k6 = k5 * k1 / 6, k7 = k6 * k1 / 7, k8 = k7 * k1 / 8;
  const Doubles high = k4 + rest * (k5 + rest * (k6 + rest * (k7 + rest * k8)));
  const Doubles series = 1 + rest * (k1 + rest * (k2 + rest * (k3 + rest * high)));
  return x < 58 ? series * (Doubles)((Longs)rounded << 52) : Doubles{};
}

/// `Count` vectors of samples at once, which share each load of a rule's parameter.
template <int Count>
void fire(const EbfJob job, Index first) {
  const auto at = [&](auto* array, Index column, int v) {
    return array + column * job.stride + first + v * kDoubleLanes;
  };
  Doubles nearest[Count] = {}, sums[Count] = {};
  for (Index j = 0; j < job.rules; ++j) {
    Doubles distances[Count] = {};
    for (Index i = 0; i < job.input_count; ++i) {
      const double sharpness = job.sharpness[j * job.input_count + i];
      const double centre = job.centres[j * job.input_count + i] * sharpness;
      LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
        const Doubles offset = load(at(job.inputs, i, v)) * sharpness - centre;
        distances[v] += offset * offset;
      }
    }
    LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
      store(at(job.shares, j, v), distances[v]);
      nearest[v] = j == 0 ? distances[v] : minimum(nearest[v], distances[v]);
    }
  }
  for (Index j = 0; j < job.rules; ++j) {
    LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
      const Doubles strength = exp2_negative(load(at(job.shares, j, v)) - nearest[v]);
      store(at(job.shares, j, v), strength);
      sums[v] += strength;
    }
  }
  LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
    store(at(job.coverage, 0, v), -kLn2 * nearest[v]);
    sums[v] = 1 / sums[v];
  }
  for (Index j = 0; j < job.rules && !job.outputs_only; ++j) {
    LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
      store(at(job.shares, j, v), load(at(job.shares, j, v)) * sums[v]);
    }
  }

  const double* weight = job.weights;
  for (Index k = 0; k < job.output_count; ++k) {
    Doubles outputs[Count] = {};
    for (Index j = 0; j < job.rules; ++j) {
      Doubles conclusions[Count];
      const double intercept = job.intercepts[k * job.rules + j];
      LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) conclusions[v] = intercept - Doubles{};
      ++weight;
      for (Index i = 0; i < job.input_count; ++i, ++weight) {
        LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
          conclusions[v] += load(at(job.inputs, i, v)) * *weight;
        }
      }
      LIMBWISE_UNROLL for (int v = 0; v < Count; ++v) {
        if (!job.outputs_only)
          store(at(job.conclusions, j * job.output_count + k, v), conclusions[v]);
        outputs[v] += load(at(job.shares, j, v)) * conclusions[v];
      }
    }
    LIMBWISE_UNROLL for (int v = 0; v < Count; ++v)
        store(at(job.outputs, k, v), job.outputs_only ? outputs[v] * sums[v] : outputs[v]);
  }
}

template <class Scalar>
void write_regressors(const RegressorJob job, Scalar* __restrict into, Index stride) {
  for (Index j = 0; j < job.rules; ++j) {
    const double* share = job.shares + j * job.stride;
    for (Index n = 0; n < job.samples; ++n) into[n] = static_cast<Scalar>(share[n]);
    into += stride;
    for (Index i = 0; i < job.input_count; ++i, into += stride) {
      const double *input = job.inputs + i * job.stride,
                   centre = job.centres[j * job.input_count + i];
      for (Index n = 0; n < job.samples; ++n)
        into[n] = static_cast<Scalar>(share[n] * (input[n] - centre));
    }
  }
}

}  // namespace

void write_float_regressors(const RegressorJob& job, float* into, Index stride) {
  write_regressors(job, into, stride);
}

void write_double_regressors(const RegressorJob& job, double* into, Index stride) {
  write_regressors(job, into, stride);
}

void flush_tiny(float* values, Index count) {
  for (Index n = 0; n < count; ++n) values[n] = __builtin_fabsf(values[n]) > 1e-12f ? values[n] : 0;
}

void evaluate_rules(const EbfJob& job) {
  constexpr int kTogether = 6;
  Index first = 0;
  for (; first + kTogether * kDoubleLanes <= job.samples; first += kTogether * kDoubleLanes) {
    fire<kTogether>(job, first);
  }
  for (; first < job.samples; first += kDoubleLanes) fire<1>(job, first);
}

void standardise_column(const double* values, Index stride, Index count, double mean,
                        double inverse, double* into) {
  const Doubles furthest = 1e6 - Doubles{};
  const auto standard = [&](Doubles some) {
    return maximum(minimum((some - mean) * inverse, furthest), -furthest);
  };
  Index n = 0;
  for (; n + kDoubleLanes <= count; n += kDoubleLanes) {
    Doubles some;
    LIMBWISE_UNROLL for (int v = 0; v < kDoubleLanes; ++v) some[v] = values[(n + v) * stride];
    store(into + n, standard(some));
  }
  for (; n < count; ++n) into[n] = standard(values[n * stride] - Doubles{})[0];
}

}  // namespace limbwise::fuzzy::LIMBWISE_LEVEL
