#include "gestures/src/products_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::gesture::LIMBWISE_LEVEL {

using namespace runtime;

void add_products(const float* values, int rows, int columns, int first, float sign, float* sums) {
  constexpr int kRows = 4, kVectors = 2, kBand = 64;
  // Rows a power of two apart would share a few cache lines, so both operands are copied.
  float left[kBand][kBlock];
  Floats right[kBand][kVectors];
  for (int top = 0; top < rows; top += kBand) {
    const int count = minimum(kBand, rows - top);
    const float* band = values + long{top} * columns;
    for (int n = 0; n < count; ++n) {
      for (int i = 0; i < kBlock; ++i) left[n][i] = sign * band[n * columns + first + i];
    }
    for (int j = first; j < columns; j += kVectors * kFloatLanes) {
      for (int n = 0; n < count; ++n) {
        for (int v = 0; v < kVectors; ++v)
          right[n][v] = load(band + n * columns + j + v * kFloatLanes);
      }
      for (int i = 0; i < kBlock; i += kRows) {
        Floats tile[kRows][kVectors] = {};
        for (int n = 0; n < count; ++n) {
          LIMBWISE_UNROLL for (int r = 0; r < kRows; ++r) {
            LIMBWISE_UNROLL for (int v = 0; v < kVectors; ++v) {
              tile[r][v] += left[n][i + r] * right[n][v];
            }
          }
        }
        LIMBWISE_UNROLL for (int r = 0; r < kRows; ++r) {
          LIMBWISE_UNROLL for (int v = 0; v < kVectors; ++v) {
            float* to = sums + long{first + i + r} * columns + j + v * kFloatLanes;
            store(to, load(to) + tile[r][v]);
          }
        }
      }
    }
  }
}

}  // namespace limbwise::gesture::LIMBWISE_LEVEL
