#include "support/src/nn/learning_kernel.hpp"

#include "support/src/nn/group_lanes.hpp"

namespace limbwise::nn::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kBandRows = 64;  // As many rows as stay in cache.

/// Adds rows `first` to `end - 1` to the weights of the inputs from `i` on, `Inputs` at a time.
template <class Vector, int Groups, int Inputs = Tile<Vector, Groups>::kRows>
LIMBWISE_INLINE void tiles(const Correlation& job, int first, int end, int i, int column,
                           float* packed) {
  using Shape = Tile<Vector, Groups>;
  for (; i + Inputs <= job.inputs; i += Inputs) {
    float* weights = packed + long{column} * job.inputs + i * kGroup;
    Vector sums[Inputs][Shape::kVectors];
    LIMBWISE_UNROLL for (int k = 0; k < Inputs; ++k) {
      LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
        Vector before{};
        if (first) fetch(before, weights + k * kGroup + Shape::packed_at(v, job.inputs));
        sums[k][v] = before;
      }
    }
    for (int row = first; row < end; ++row) {
      const float* input = job.input + row * job.input_stride + i;
      Vector gradients[Shape::kVectors];
      LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
        Vector own;
        fetch(own, job.grad_output + row * job.output_stride + column + v * Shape::kLanes);
        gradients[v] = own;
      }
      LIMBWISE_UNROLL for (int k = 0; k < Inputs; ++k) {
        LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) sums[k][v] +=
            input[k] * gradients[v];
      }
    }
    LIMBWISE_UNROLL for (int k = 0; k < Inputs; ++k) {
      LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
        const Vector sum = sums[k][v];
        put(weights + k * kGroup + Shape::packed_at(v, job.inputs), sum);
      }
    }
  }
  if constexpr (Inputs > 1) tiles<Vector, Groups, Inputs - 1>(job, first, end, i, column, packed);
}

template <class Vector, int Groups>
LIMBWISE_INLINE void band(const Correlation& job, int first, int end, int column, float* packed) {
  for (; column + (Groups - 1) * kGroup < job.outputs; column += Groups * kGroup) {
    tiles<Vector, Groups>(job, first, end, 0, column, packed);
  }
  if constexpr (Groups > 1) band<Vector, Groups - 1>(job, first, end, column, packed);
}

#ifdef LIMBWISE_BUILDING_AVX2
LIMBWISE_WIDE void correlate_wide(const Correlation job, int first, int end, float* packed) {
  band<WholeGroup, 4>(job, first, end, 0, packed);
}
#endif

void correlate_band(const Correlation job, int first, int end, float* packed) {
#ifdef LIMBWISE_BUILDING_AVX2
  if (vector_level() == VectorLevel::kAvx512) return correlate_wide(job, first, end, packed);
#endif
  band<Floats, 1>(job, first, end, 0, packed);
}

Floats prelu(Floats value, Floats leak) { return value > 0 ? value : value * leak; }

Floats window_peak(const Pooling& job, const float* input, Floats leak) {
  Floats peak = prelu(load(input), leak);
  for (int step = 1; step < job.pool; ++step) {
    peak = maximum(peak, prelu(load(input + step * job.channels), leak));
  }
  return peak;
}

}  // namespace

void correlate(const Correlation& job, float* packed, float* sums) {
  for (int first = 0; first < job.rows; first += kBandRows) {
    const int end = minimum(first + kBandRows, job.rows);
    correlate_band(job, first, end, packed);
    for (int column = 0; column < job.outputs; column += kFloatLanes) {
      Floats sum = first ? load(sums + column) : Floats{};
      for (int r = first; r < end; ++r)
        sum += load(job.grad_output + r * job.output_stride + column);
      store(sums + column, sum);
    }
  }
}

void activate(const Pooling& job, float* output) {
  for (int window = 0; window < job.windows; ++window) {
    const float* input = job.input + window * job.pool * job.channels;
    for (int c = 0; c < job.channels; c += kFloatLanes) {
      store(output + window * job.channels + c, window_peak(job, input + c, load(job.leaks + c)));
    }
  }
}

void activation_gradients(const Pooling& job, const float* grad_output, float* grad_input,
                          float* grad_leaks) {
  for (int window = 0; window < job.windows; ++window) {
    for (int c = 0; c < job.channels; c += kFloatLanes) {
      int at = window * job.pool * job.channels + c;
      const Floats leak = load(job.leaks + c), peak = window_peak(job, job.input + at, leak);
      Floats remaining = load(grad_output + window * job.channels + c),
             leak_gradient = load(grad_leaks + c);
      for (int step = 0; step < job.pool; ++step, at += job.channels) {
        const Floats value = load(job.input + at);
        const Floats gradient = prelu(value, leak) == peak ? remaining : Floats{};
        remaining -= gradient;  // Of equal peaks, only the first counts.
        store(grad_input + at, value > 0 ? gradient : gradient * leak);
        leak_gradient += gradient * minimum(value, Floats{});
      }
      store(grad_leaks + c, leak_gradient);
    }
  }
}

void adam_update(const AdamStep& job) {
  const AdamStep step = job;  // A copy cannot be aliased by the stores.
  for (long i = 0; i < step.count; i += kFloatLanes) {
    // The offset keeps the averages of an idle weight out of the slow subnormal numbers.
    const Floats gradient = load(step.gradients + i) + 1e-15f;
    Floats mean = load(step.mean + i), square = load(step.square + i);
    mean += step.mean_share * (gradient - mean);
    square += step.square_share * (gradient * gradient - square);
    store(step.mean + i, mean);
    store(step.square + i, square);
    store(step.values + i,
          load(step.values + i) - step.rate * mean / (square_root(square) + 1e-8f));
  }
}

}  // namespace limbwise::nn::LIMBWISE_LEVEL
