#include "gestures/src/image_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::gesture::LIMBWISE_LEVEL {
namespace {

using namespace runtime;
using Four = float __attribute__((vector_size(16)));

/// In spreads, so that one glitch of a tracker cannot outweigh the rest of a clip.
constexpr float kFurthest = 5;

template <class Values>
Values bounded(Values values) {
  return maximum(minimum(values, kFurthest - Values{}), -kFurthest - Values{});
}

}  // namespace

void distances_to(const float* poses, int joints, int axes, int anchor, float* out) {
  for (int joint = 0; joint < joints; ++joint) {
    for (int row = 0; row < kImageRows; row += kFloatLanes) {
      Floats squares{};
      for (int a = 0; a < axes; ++a) {
        const float* axis = poses + a * joints * kImageRows + row;
        const Floats apart = load(axis + joint * kImageRows) - load(axis + anchor * kImageRows);
        squares += apart * apart;
      }
      store(out + joint * kImageRows + row, square_root(squares));
    }
  }
}

void standardise(const float* columns, int count, const float* means, const float* scales,
                 float* rows, long stride) {
  int c = 0;
  for (; c + 4 <= count; c += 4) {
    const Four mean = load_as<Four>(means + c), scale = load_as<Four>(scales + c);
    for (int row = 0; row < kImageRows; row += 4) {
      Four in[4];
      LIMBWISE_UNROLL for (int k = 0; k < 4; ++k) {
        in[k] = load_as<Four>(columns + (c + k) * kImageRows + row);
      }
      LIMBWISE_UNROLL for (int k = 0; k < 4; ++k) {
        const Four across{in[0][k], in[1][k], in[2][k], in[3][k]};
        store(rows + (row + k) * stride + c, bounded((across - mean) * scale));
      }
    }
  }
  for (; c < count; ++c) {
    for (int row = 0; row < kImageRows; ++row) {
      rows[row * stride + c] = bounded((columns[c * kImageRows + row] - means[c]) * scales[c]);
    }
  }
}

}  // namespace limbwise::gesture::LIMBWISE_LEVEL
