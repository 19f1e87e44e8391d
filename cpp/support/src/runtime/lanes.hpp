// Vectors for *_kernel.cpp files, which are built once for each vector level.
//
// The linker merges inline functions of one name, whatever flags built them. So a kernel keeps to
// the namespace LIMBWISE_LEVEL, and calls no inline code from Eigen or the standard library.
#pragma once

#include <cstdint>

#ifdef LIMBWISE_BUILDING_AVX2
#define LIMBWISE_LEVEL avx2
#define LIMBWISE_VECTOR_BYTES 32
#else
#define LIMBWISE_LEVEL baseline
#define LIMBWISE_VECTOR_BYTES 16
#endif

#define LIMBWISE_UNROLL _Pragma("GCC unroll 32")

namespace limbwise::runtime {
namespace {

using Floats = float __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
using Doubles = double __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
using Longs = std::int64_t __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
using Ints = std::int32_t __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
constexpr int kFloatLanes = sizeof(Floats) / sizeof(float);
constexpr int kDoubleLanes = sizeof(Doubles) / sizeof(double);

template <class Vector, class T>
Vector load_as(const T* from) {
  Vector values;
  __builtin_memcpy(&values, from, sizeof values);
  return values;
}
inline Floats load(const float* from) { return load_as<Floats>(from); }
inline Doubles load(const double* from) { return load_as<Doubles>(from); }

template <class T, class Vector>
void store(T* to, Vector values) {
  __builtin_memcpy(to, &values, sizeof values);
}

inline Floats splat(float value) { return value - Floats{}; }

template <class Vector>
Vector minimum(Vector a, Vector b) {
  return a < b ? a : b;
}
template <class Vector>
Vector maximum(Vector a, Vector b) {
  return a > b ? a : b;
}

inline float square_root(float value) { return __builtin_sqrtf(value); }
inline Floats square_root(Floats values) {
  LIMBWISE_UNROLL for (int i = 0; i < kFloatLanes; ++i) values[i] = square_root(values[i]);
  return values;
}

template <class Vector, class Scalar = decltype(+Vector{}[0])>
Scalar sum_lanes(Vector values) {
  if constexpr (sizeof values == 2 * sizeof(Scalar)) {
    return values[0] + values[1];
  } else {
    typedef Scalar Half __attribute__((vector_size(sizeof(Vector) / 2)));
    Half halves[2];
    __builtin_memcpy(halves, &values, sizeof values);
    return sum_lanes(halves[0] + halves[1]);
  }
}

}  // namespace
}  // namespace limbwise::runtime
