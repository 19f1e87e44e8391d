// Sparse convolution: each group of kernels reads only a few of the channels.
#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::gesture {

struct Sliding {
  static constexpr int kRows = 12, kChannels = 32, kWidth = 3;
  static constexpr int kGroups = 32, kKernelsInGroup = 8, kChannelsInGroup = 5;
  static constexpr int kKernels = kGroups * kKernelsInGroup, kTaps = kChannelsInGroup * kWidth;

  const float* padded;   ///< (kRows + 2, kChannels)
  const int* sources;    ///< (group, channel in group)
  const float* weights;  ///< (group, channel in group, width, kernel in group)
  const float* bias;
};

/// `responses` is (kRows, kKernels).
LIMBWISE_KERNEL(void slide(const Sliding&, float* responses))

}  // namespace limbwise::gesture
