#include "segmentation/src/denoise_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::segment::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

template <class Value>
Value magnitude(Value value) {
  return maximum(value, -value);
}

float within(float step, float limit) { return __builtin_fabsf(step) < limit ? step : 0; }

/// Adds up `columns` columns from `left`, as many at a time as a `Value` holds.
template <class Value>
void add_columns(const float* const* lines, int rows, int left, int columns, Value* sums) {
  for (int x = left; x < left + columns; x += sizeof(Value) / sizeof(float)) {
    for (int y = 1; y <= rows; ++y) {
      const auto at = [&](int right, int down) {
        return load_as<Value>(lines[y + down] + x + right);
      };
      sums[0] += magnitude(at(0, 0));
      sums[1] += magnitude(at(-1, 0) + at(1, 0) - 2 * at(0, 0));
      sums[2] += magnitude(at(0, -1) + at(0, 1) - 2 * at(0, 0));
    }
  }
}

}  // namespace

void measure_blocks(const float* const* lines, int rows, int width, float* levels, float* along_x,
                    float* along_y) {
  for (int left = 0; left < width; left += kBlock) {
    const int columns = minimum(kBlock, width - left), whole = columns - columns % kFloatLanes;
    Floats sums[3] = {};
    float rest[3] = {};
    add_columns(lines, rows, left, whole, sums);
    add_columns(lines, rows, left + whole, columns - whole, rest);
    const float share = 1.f / (rows * columns);
    *levels++ = (sum_lanes(sums[0]) + rest[0]) * share;
    *along_x++ = (sum_lanes(sums[1]) + rest[1]) * share;
    *along_y++ = (sum_lanes(sums[2]) + rest[2]) * share;
  }
}

void smooth_row(const float* above, const float* row, const float* below, const float* x_limits,
                const float* y_limits, int width, float* __restrict smooth) {
  for (int x = 0; x < width; ++x) {
    const float own = row[x];
    smooth[x] =
        own +
        0.2f * (within(row[x - 1] - own, x_limits[x]) + within(row[x + 1] - own, x_limits[x]) +
                within(above[x] - own, y_limits[x]) + within(below[x] - own, y_limits[x]));
  }
}

}  // namespace limbwise::segment::LIMBWISE_LEVEL
