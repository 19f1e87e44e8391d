// A group of outputs in vectors, for the kernels that multiply; see runtime/lanes.hpp.
//
// With AVX-512 a group is one vector. Each sum keeps its order, so results equal those of AVX2.
// That code is inlined into a function marked LIMBWISE_WIDE, in the file's AVX2 build.
#pragma once

#include "limbwise/runtime/vector_level.hpp"
#include "support/src/runtime/lanes.hpp"

#define LIMBWISE_INLINE [[gnu::always_inline]] inline
#define LIMBWISE_WIDE [[gnu::target("avx512f")]]

namespace limbwise::nn {
namespace {

constexpr int kGroup = 16;
using WholeGroup = float __attribute__((vector_size(kGroup * sizeof(float))));

/// A tile of sums, `kRows` by `Groups`, is as large as the registers hold.
template <class Vector, int Groups>
struct Tile {
  static constexpr int kLanes = sizeof(Vector) / sizeof(float);
  static constexpr int kRows = kLanes < 8 ? 2 : 6;
  static constexpr int kVectors = Groups * kGroup / kLanes;

  /// Where a vector lies among packed weights, whose groups have `inputs` rows each.
  static long packed_at(int vector, long inputs) {
    return vector * kLanes / kGroup * inputs * kGroup + vector * kLanes % kGroup;
  }
};

/// By reference, since a vector that is wider than the file's flags allow cannot be returned.
template <class Vector>
LIMBWISE_INLINE void fetch(Vector& to, const float* from) {
  __builtin_memcpy(&to, from, sizeof to);
}

template <class Vector>
LIMBWISE_INLINE void put(float* to, const Vector& from) {
  __builtin_memcpy(to, &from, sizeof from);
}

}  // namespace
}  // namespace limbwise::nn
