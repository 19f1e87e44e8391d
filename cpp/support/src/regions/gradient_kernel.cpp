// Plain loops, written so that the compiler turns them into vector code. They only add and compare,
// so every vector level gives the same bits.
#include "support/src/regions/gradient_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::regions::LIMBWISE_LEVEL {
namespace {

using runtime::maximum;
using runtime::minimum;

template <int Channels>
void largest_steps(const float* a, const float* b, int count, float* __restrict steps) {
  for (long i = 0; i < count; ++i) {
    float step = 0;
    LIMBWISE_UNROLL for (int c = 0; c < Channels; ++c) {
      step = maximum(step, __builtin_fabsf(a[i * Channels + c] - b[i * Channels + c]));
    }
    steps[i] = step;
  }
}

float open(float step) { return step == kBarrier ? 0 : step; }

}  // namespace

void measure_steps(const float* a, const float* b, const std::uint8_t* a_valid,
                   const std::uint8_t* b_valid, int count, int channels, float* __restrict steps) {
  constexpr decltype(&largest_steps<1>) kByChannels[] = {largest_steps<1>, largest_steps<2>,
                                                         largest_steps<3>, largest_steps<4>};
  kByChannels[channels - 1](a, b, count, steps);
  for (int i = 0; i < count; ++i) {
    steps[i] = ((a_valid[i] != 0) & (b_valid[i] != 0)) ? steps[i] : kBarrier;
  }
}

void measure_heights(const GradientRows& rows, const float* bowl, float row_bowl,
                     float* __restrict heights) {
  const auto [across, up, down, width] = rows;
  for (int x = 0; x < width; ++x) {
    heights[x] =
        open(across[x - 1]) + open(across[x]) + open(up[x]) + open(down[x]) + bowl[x] + row_bowl;
  }
}

void choose_parents(const GradientRows& rows, const float* heights, int height_stride,
                    float tolerance, int first_index, std::int32_t* __restrict parents) {
  const auto [across, up, down, width] = rows;
  for (int x = 0; x < width; ++x) {
    const float steps[] = {up[x], across[x - 1], across[x], down[x]}, height = heights[x];
    // Of two pixels at one height the earlier counts as lower, so there can be no cycle.
    const bool lower[] = {heights[x - height_stride] <= height, heights[x - 1] <= height,
                          heights[x + 1] < height, heights[x + height_stride] < height};
    const int offsets[] = {-width, -1, 1, width};
    // A step far above the pixel's smallest is an edge: a thin line must not slide off sideways.
    const float least = minimum(minimum(steps[0], steps[1]), minimum(steps[2], steps[3]));
    float best = minimum(least + least + tolerance, kBarrier);
    int offset = 0;
    LIMBWISE_UNROLL for (int side = 0; side < 4; ++side) {
      const bool better = lower[side] & (steps[side] < best);
      best = better ? steps[side] : best;
      offset = better ? offsets[side] : offset;
    }
    parents[x] = first_index + x + offset;
  }
}

}  // namespace limbwise::regions::LIMBWISE_LEVEL
