#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace limbwise::runtime {

/// The baseline is SSE2 on x86-64 and NEON on Arm. Only the neural networks use AVX-512.
enum class VectorLevel { kBaseline, kAvx2, kAvx512 };

/// The best level that this processor has, unless `set_vector_level` chose another.
VectorLevel vector_level();
void set_vector_level(std::string_view name);

/// Names of the levels that this processor can run, from slowest to fastest.
std::vector<std::string> vector_levels();

/// False for AMD's processors before Zen 2, where a network is slower in 8 bits than in floats.
bool has_fast_integer_vectors();

}  // namespace limbwise::runtime
