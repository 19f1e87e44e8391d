#include "support/src/nn/dense_kernel.hpp"

#include "support/src/nn/group_lanes.hpp"

namespace limbwise::nn::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kBandRows = 96;  // As many input rows as stay in cache.

struct Layer {
  const float *packed, *bias;
  bool add;
};

/// Some groups of outputs from `column` on, for the rows up to `end`, `Rows` at a time.
template <class Vector, int Groups, int Rows = Tile<Vector, Groups>::kRows>
LIMBWISE_INLINE void tiles(const Operands& job, const Layer& layer, int row, int end, int column) {
  using Shape = Tile<Vector, Groups>;
  for (; row + Rows <= end; row += Rows) {
    const float* input = job.input + row * job.input_stride;
    const float* weights = layer.packed + long{column} * job.inputs;
    Vector sums[Rows][Shape::kVectors], values[Shape::kVectors];
    LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
      fetch(values[v], layer.bias + column + v * Shape::kLanes);
      LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) sums[r][v] = values[v];
    }
    _Pragma("GCC unroll 2") for (int i = 0; i < job.inputs; ++i, weights += kGroup) {
      LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
        Vector own;
        fetch(own, weights + Shape::packed_at(v, job.inputs));
        values[v] = own;
      }
      LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) {
        const float value = input[r * job.input_stride + i];
        LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) sums[r][v] += value * values[v];
      }
    }
    LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) {
      LIMBWISE_UNROLL for (int v = 0; v < Shape::kVectors; ++v) {
        float* to = job.output + (row + r) * job.output_stride + column + v * Shape::kLanes;
        Vector sum = sums[r][v], before;
        if (layer.add) fetch(before, to), sum += before;
        put(to, sum);
      }
    }
  }
  if constexpr (Rows > 1) tiles<Vector, Groups, Rows - 1>(job, layer, row, end, column);
}

template <class Vector, int Groups>
LIMBWISE_INLINE void band(const Operands& job, const Layer& layer, int row, int column) {
  for (; column + (Groups - 1) * kGroup < job.outputs; column += Groups * kGroup) {
    tiles<Vector, Groups>(job, layer, row, minimum(row + kBandRows, job.rows), column);
  }
  if constexpr (Groups > 1) band<Vector, Groups - 1>(job, layer, row, column);
}

#ifdef LIMBWISE_BUILDING_AVX2
LIMBWISE_WIDE void multiply_wide(const Operands job, const Layer layer) {
  for (int row = 0; row < job.rows; row += kBandRows) band<WholeGroup, 4>(job, layer, row, 0);
}
#endif

/// Relative error under 4e-6: the power of two exactly, the remainder by its Taylor series.
Floats exponential(Floats x) {
  x = maximum(minimum(x, splat(80)), splat(-80));
  const Ints power = __builtin_convertvector(x * 1.44269504f + 127.5f, Ints);
  const Floats r = x - __builtin_convertvector(power - 127, Floats) * 0.69314718f;
  const Floats series = 1 + r * (1 + r * (0.5f + r * (1.f / 6 + r * (1.f / 24 + r * (1.f / 120)))));
  return series * (Floats)(power << 23);
}

}  // namespace

void multiply(const Operands& job, const float* packed, const float* bias, bool add) {
  const Layer layer{packed, bias, add};
#ifdef LIMBWISE_BUILDING_AVX2
  if (vector_level() == VectorLevel::kAvx512) return multiply_wide(job, layer);
#endif
  for (int row = 0; row < job.rows; row += kBandRows) band<Floats, 1>(job, layer, row, 0);
}

void swiglu(const Operands& job) {
  for (int row = 0; row < job.rows; ++row) {
    const float* input = job.input + row * job.input_stride;
    for (int i = 0; i < job.outputs; i += kFloatLanes) {
      const Floats opening = load(input + i), signal = load(input + job.outputs + i);
      store(job.output + row * job.output_stride + i,
            opening * signal / (1 + exponential(-opening)));
    }
  }
}

void rms_norm(const Operands& job) {
  for (int row = 0; row < job.rows; ++row) {
    const float* input = job.input + row * job.input_stride;
    Floats squares{};
    for (int i = 0; i < job.inputs; i += kFloatLanes) squares += load(input + i) * load(input + i);
    const float scale = 1 / __builtin_sqrtf(sum_lanes(squares) / job.inputs + 1e-6f);
    for (int i = 0; i < job.inputs; i += kFloatLanes) {
      store(job.output + row * job.output_stride + i, scale * load(input + i));
    }
  }
}

}  // namespace limbwise::nn::LIMBWISE_LEVEL
