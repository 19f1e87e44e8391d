// Declaring and calling a kernel that is built once for each vector level.
#pragma once

#include "limbwise/runtime/vector_level.hpp"

#define LIMBWISE_KERNEL(...) \
  namespace baseline {       \
  __VA_ARGS__;               \
  }                          \
  namespace avx2 {           \
  __VA_ARGS__;               \
  }

#ifdef LIMBWISE_HAS_AVX2
#define LIMBWISE_DISPATCH(kernel) \
  (runtime::vector_level() >= runtime::VectorLevel::kAvx2 ? avx2::kernel : baseline::kernel)
#else
#define LIMBWISE_DISPATCH(kernel) baseline::kernel
#endif
