#include "gestures/src/sliding_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::gesture::LIMBWISE_LEVEL {

using namespace runtime;

void slide(const Sliding& job, float* responses) {
  using S = Sliding;
  for (int kernel = 0; kernel < S::kKernels; kernel += kFloatLanes) {
    const int group = kernel / S::kKernelsInGroup;
    const float* weights =
        job.weights + group * S::kTaps * S::kKernelsInGroup + kernel % S::kKernelsInGroup;
    Floats sums[S::kRows];
    LIMBWISE_UNROLL for (Floats& sum : sums) sum = load(job.bias + kernel);
    _Pragma("GCC unroll 1") for (int tap = 0; tap < S::kTaps; ++tap) {
      const int channel = job.sources[group * S::kChannelsInGroup + tap / S::kWidth];
      const float* values = job.padded + tap % S::kWidth * S::kChannels + channel;
      const Floats weight = load(weights + tap * S::kKernelsInGroup);
      LIMBWISE_UNROLL for (int row = 0; row < S::kRows; ++row) {
        sums[row] += values[row * S::kChannels] * weight;
      }
    }
    LIMBWISE_UNROLL for (int row = 0; row < S::kRows; ++row) {
      store(responses + row * S::kKernels + kernel, sums[row]);
    }
  }
}

}  // namespace limbwise::gesture::LIMBWISE_LEVEL
