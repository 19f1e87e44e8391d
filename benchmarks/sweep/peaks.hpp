// What one core can do at best: multiply-adds with its widest vectors.
#pragma once

namespace sweep {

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

}  // namespace sweep
