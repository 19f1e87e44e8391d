#include "search/src/lower_bound_kernel.hpp"

#include "search/src/byte_lanes.hpp"

namespace limbwise::search::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kWords = kBoxBytes / 4;
constexpr float kInfinity = __builtin_inff();

void transpose_group(const Box* boxes, Box* transposed) {
  Ints words[2 * kWords];
  transpose_words(boxes->low, sizeof(Box), words);
  transpose_words(boxes->high, sizeof(Box), words + kWords);
  LIMBWISE_UNROLL for (int w = 0; w < 2 * kWords; ++w) {
    store(reinterpret_cast<char*>(transposed) + w * sizeof(Ints), words[w]);
  }
}

/// The squared gaps between one band's box and the boxes of some groups of blocks.
void measure_gaps(const BoundJob& job, const Box& band, int count) {
  const Box* const transposed = job.transposed;
  const int* const groups = job.live_groups;
  float* const gaps = job.gaps;
  Bytes low[kWords], high[kWords];
  Shorts weights[kWords];
  LIMBWISE_UNROLL for (int w = 0; w < kWords; ++w) {
    low[w] = (Bytes)splat_word(band.low + 4 * w);
    high[w] = (Bytes)splat_word(band.high + 4 * w);
    weights[w] = (Shorts)splat_word(job.pair_weights + 2 * w);
  }
  for (int i = 0; i < count; ++i) {
    const char* words = reinterpret_cast<const char*>(transposed + groups[i]);
    Ints sums{};
    LIMBWISE_UNROLL for (int w = 0; w < kWords; ++w) {
      const Bytes gap =
          saturating_sub(load_as<Bytes>(words + w * sizeof(Bytes)), high[w]) |
          saturating_sub(low[w], load_as<Bytes>(words + (kWords + w) * sizeof(Bytes)));
      sums += multiply_add_pairs(paired_squares(gap), weights[w]);
    }
    store(gaps + groups[i], __builtin_convertvector(sums, Floats));
  }
}

}  // namespace

void transpose_boxes(const Box* boxes, int count, Box* transposed) {
  int at = 0;
  for (; at + kFloatLanes <= count; at += kFloatLanes) transpose_group(boxes + at, transposed + at);
  if (at == count) return;
  Box rest[kFloatLanes] = {};
  __builtin_memcpy(rest, boxes + at, (count - at) * sizeof(Box));
  transpose_group(rest, transposed + at);
}

bool bound_costs(const BoundJob& job) {
  const int bands = (job.rows + kBand - 1) / kBand, blocks = job.blocks;
  const float limit = job.limit;
  int* const groups = job.live_groups;
  float* const gaps = job.gaps;
  float* after = job.table + long{bands} * job.stride;
  __builtin_memset(after, 0, blocks * sizeof(float));
  store(after + blocks, splat(kInfinity));

  for (int band = bands - 1; band >= 0; --band) {
    float* lower_bounds = after - job.stride;
    int count = 0, at = 0;
    for (; at < blocks; at += kFloatLanes) {
      store(lower_bounds + at, splat(kInfinity));
      groups[count] = at;
      count += any(minimum(load(after + at), load(after + at + 1)) <= limit);
    }
    store(lower_bounds + at, splat(kInfinity));
    measure_gaps(job, job.bands[band], count);

    const auto [first_row, later_rows] = job.band_weights[band];
    Floats least = splat(kInfinity);
    for (int i = 0; i < count; ++i) {
      const int b = groups[i];
      // The next block's gap is stale only where `after` rules that block out anyway.
      const Floats gap = load(gaps + b), nearer = minimum(gap, load(gaps + b + 1));
      const Floats bound = first_row * gap + minimum(later_rows * gap + load(after + b),
                                                     later_rows * nearer + load(after + b + 1));
      store(lower_bounds + b, bound);
      least = minimum(least, bound);
    }
    if (!any(least <= limit)) return false;
    after = lower_bounds;
  }
  return true;
}

void widen_boxes(const Box* transposed, int count, Box* widened) {
  for (int at = 0; at < count; at += kFloatLanes) {
    const char* own = reinterpret_cast<const char*>(transposed + at);
    const char* next = at + kFloatLanes < count ? own + kFloatLanes * sizeof(Box) : own;
    LIMBWISE_UNROLL for (int w = 0; w < 2 * kWords; ++w) {
      const Bytes words = load_as<Bytes>(own + w * sizeof(Bytes));
      Ints shifted = load_as<Ints>(own + w * sizeof(Bytes) + 4);
      shifted[kFloatLanes - 1] = load_as<std::int32_t>(next + w * sizeof(Bytes));
      store(reinterpret_cast<char*>(widened + at) + w * sizeof(Bytes),
            w < kWords ? minimum(words, (Bytes)shifted) : maximum(words, (Bytes)shifted));
    }
  }
}

void tighten_costs(const BoundJob& job) {
  for (int band = (job.rows - 1) / kBand; band >= 0; --band) {
    float* lower_bounds = job.table + long{band} * job.stride;
    const float* after = lower_bounds + job.stride;
    int count = 0;
    for (int at = 0; at < job.blocks; at += kFloatLanes) {
      job.live_groups[count] = at;
      count += any(load(lower_bounds + at) <= job.limit);
    }
    measure_gaps(job, job.bands[band], count);
    const float rows = job.band_weights[band].first + job.band_weights[band].later;
    for (int i = 0; i < count; ++i) {
      const int b = job.live_groups[i];
      const Floats bound =
          rows * load(job.gaps + b) + minimum(load(after + b), load(after + b + 1));
      store(lower_bounds + b, maximum(bound, load(lower_bounds + b)));
    }
  }
}

}  // namespace limbwise::search::LIMBWISE_LEVEL
