// What one core can do at best: multiply-adds with its widest vectors, and reading memory.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <ctime>
#include <vector>

namespace sweep {

struct Seconds {
  double wall = 1e9, processor = 1e9;
};

/// The least times of as many calls as fit in a quarter of a second, and at least two.
template <class Call>
Seconds best_of(Call call) {
  using Clock = std::chrono::steady_clock;
  Seconds best;
  const auto begin = Clock::now();
  for (int round = 0; round < 2 || Clock::now() - begin < std::chrono::milliseconds(250); ++round) {
    const std::clock_t ticks = std::clock();
    const auto start = Clock::now();
    call();
    best.wall = std::min(best.wall, std::chrono::duration<double>(Clock::now() - start).count());
    best.processor = std::min(best.processor, double(std::clock() - ticks + 1) / CLOCKS_PER_SEC);
  }
  return best;
}

inline volatile float sink;

using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

/// Twelve chains hide the latency of a multiply-add. Returns the operations done.
template <class Vector>
[[gnu::always_inline]] inline double multiply_adds() {
  constexpr int kChains = 12, kRounds = 100'000;
  const Vector factor = Vector{} + 0.5f + sink * 0;
  Vector sums[kChains];
  for (int i = 0; i < kChains; ++i) sums[i] = factor + float(i);
  for (int round = 0; round < kRounds; ++round) {
    _Pragma("GCC unroll 12") for (Vector& sum : sums) sum = sum * factor + factor;
  }
  for (int i = 1; i < kChains; ++i) sums[0] += sums[i];
  sink = sums[0][0];
  return 2.0 * kChains * kRounds * sizeof(Vector) / sizeof(float);
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] inline double with_avx512() { return multiply_adds<Floats16>(); }
[[gnu::target("avx2,fma")]] inline double with_avx2() { return multiply_adds<Floats8>(); }
#endif

inline double widest_multiply_adds() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return with_avx512();
  if (__builtin_cpu_supports("fma")) return with_avx2();
#endif
  return multiply_adds<Floats4>();
}

inline double float_operations_a_second() {
  return widest_multiply_adds() / best_of(widest_multiply_adds).wall;
}

/// The C library's search reads with the widest vectors, and the block is far beyond any cache.
inline double bytes_a_second() {
  const std::vector<std::uint8_t> block(512 << 20, 1);
  const auto read = [&] {
    sink = std::memchr(block.data(), sink > 1e30f, block.size()) != nullptr;
  };
  return block.size() / best_of(read).processor;
}

}  // namespace sweep
