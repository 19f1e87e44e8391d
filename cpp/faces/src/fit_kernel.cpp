#include "faces/src/fit_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::face::LIMBWISE_LEVEL {

using namespace runtime;

void add_modes(const float* modes, const float* weights, int width, int rows, float* values) {
  for (int row = 0; row < rows; ++row, modes += width) {
    Floats sum{};
    for (int i = 0; i < width; i += kFloatLanes) sum += load(modes + i) * load(weights + i);
    values[row] += sum_lanes(sum);
  }
}

void project_modes(const float* modes, const float* direction, int width, float* row) {
  const float x = direction[0], y = direction[1], z = direction[2];
  for (int i = 0; i < width; i += kFloatLanes, modes += kFloatLanes) {
    store(row + i, x * load(modes) + y * load(modes + width) + z * load(modes + 2 * width));
  }
}

void add_outer_products(const float* rows, int count, int width, double* sums) {
  constexpr int kHigh = 4, kWide = 3, kColumns = kWide * kFloatLanes;  // Twelve registers of sums.
  for (int left = 0; left < width; left += kColumns) {
    for (int top = 0; top < left + kColumns; top += kHigh) {
      Floats tile[kHigh][kWide] = {};
      for (const float* row = rows; row < rows + count * width; row += width) {
        LIMBWISE_UNROLL for (int i = 0; i < kHigh; ++i) {
          LIMBWISE_UNROLL for (int j = 0; j < kWide; ++j) {
            tile[i][j] += row[top + i] * load(row + left + j * kFloatLanes);
          }
        }
      }
      float flat[kHigh][kColumns];
      LIMBWISE_UNROLL for (int k = 0; k < kHigh * kWide; ++k) {
        store(flat[k / kWide] + k % kWide * kFloatLanes, tile[k / kWide][k % kWide]);
      }
      for (int i = 0; i < kHigh; ++i) {
        for (int j = 0; j < kColumns; ++j) sums[(top + i) * width + left + j] += flat[i][j];
      }
    }
  }
}

void eliminate(double* matrix, double* values, long size, long count) {
  for (long k = 0; k < count; ++k) {
    const double* pivot = matrix + k * size;
    const double inverse = 1 / pivot[k];
    for (long i = k + 1; i < size; ++i) {
      const double factor = pivot[i] * inverse;
      double* row = matrix + i * size;
      // Whole vectors from the row's end; they may spill into the unused lower triangle.
      long end = size;
      for (; end > i && end >= kDoubleLanes; end -= kDoubleLanes) {
        const long j = end - kDoubleLanes;
        store(row + j, load(row + j) - factor * load(pivot + j));
      }
      for (long j = i; j < end; ++j) row[j] -= factor * pivot[j];
      values[i] -= factor * values[k];
    }
  }
}

}  // namespace limbwise::face::LIMBWISE_LEVEL
