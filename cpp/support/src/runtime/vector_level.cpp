#include "limbwise/runtime/vector_level.hpp"

#include <algorithm>
#include <atomic>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::runtime {
namespace {

VectorLevel best_level() {
#ifdef LIMBWISE_HAS_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") ? VectorLevel::kAvx512 : VectorLevel::kAvx2;
  }
#endif
  return VectorLevel::kBaseline;
}

std::atomic<VectorLevel>& current() {
  static std::atomic level = best_level();
  return level;
}

}  // namespace

std::vector<std::string> vector_levels() {
  std::vector<std::string> names{"baseline", "avx2", "avx512"};
  names.resize(static_cast<int>(best_level()) + 1);
  return names;
}

bool has_fast_integer_vectors() {
#ifdef LIMBWISE_HAS_AVX2
  if (__builtin_cpu_is("znver1") || __builtin_cpu_is("amdfam15h")) return false;
#endif
  return true;
}

VectorLevel vector_level() { return current(); }

void set_vector_level(std::string_view name) {
  const auto levels = vector_levels();
  const auto found = std::find(levels.begin(), levels.end(), name);
  if (found == levels.end()) {
    std::string message = "no vector level '" + std::string(name) + "' on this processor; it has:";
    for (const auto& level : levels) message += " " + level;
    throw InputError(message);
  }
  current() = static_cast<VectorLevel>(found - levels.begin());
}

}  // namespace limbwise::runtime
