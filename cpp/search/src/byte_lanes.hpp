// Arithmetic on bytes and 16-bit pairs packed in 32-bit lanes, for kernels; see runtime/lanes.hpp.
#pragma once

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "support/src/runtime/lanes.hpp"

namespace limbwise::runtime {
namespace {

using Bytes = std::uint8_t __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
using Shorts = std::int16_t __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));

/// Four bytes, repeated in every lane.
inline Ints splat_word(const void* from) { return load_as<std::int32_t>(from) + Ints{}; }

/// The first and third, or second and fourth, signed bytes of each lane.
inline Shorts even_bytes(Ints words) { return (Shorts)(words << 8) >> 8; }
inline Shorts odd_bytes(Ints words) { return (Shorts)words >> 8; }

/// In each lane, the sum of its two products.
inline Ints multiply_add_pairs(Shorts a, Shorts b) {
#if defined(LIMBWISE_BUILDING_AVX2)
  return (Ints)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
  return (Ints)_mm_madd_epi16((__m128i)a, (__m128i)b);
#else
  return ((Ints)a << 16 >> 16) * ((Ints)b << 16 >> 16) + ((Ints)a >> 16) * ((Ints)b >> 16);
#endif
}

/// `a - b`, or zero where that is negative.
inline Bytes saturating_sub(Bytes a, Bytes b) {
#ifdef LIMBWISE_BUILDING_AVX2
  return (Bytes)_mm256_subs_epu8((__m256i)a, (__m256i)b);
#else
  return maximum(a, b) - b;
#endif
}

/// The sum of the squares of each two bytes. A byte past 127 counts as 127.
inline Shorts paired_squares(Bytes values) {
  const Bytes small = minimum(values, 127 + Bytes{});
#ifdef LIMBWISE_BUILDING_AVX2
  return (Shorts)_mm256_maddubs_epi16((__m256i)small, (__m256i)small);
#else
  const Shorts even = (Shorts)small & 0xff, odd = (Shorts)small >> 8;
  return even * even + odd * odd;
#endif
}

/// `minimum`, which a compiler turns into a slow blend if the same comparison has a second use.
inline Floats fast_minimum(Floats a, Floats b) {
#ifdef LIMBWISE_BUILDING_AVX2
  return _mm256_min_ps(a, b);
#else
  return minimum(a, b);
#endif
}

/// Whether a comparison holds in any lane.
inline bool any(Ints holds) {
#if defined(LIMBWISE_BUILDING_AVX2)
  return _mm256_movemask_ps((__m256)holds);
#elif defined(__SSE2__)
  return _mm_movemask_ps((__m128)holds);
#else
  return holds[0] | holds[1] | holds[2] | holds[3];
#endif
}

/// One word from each of `kFloatLanes` records, `stride` bytes apart.
inline Ints gather_word(const void* first, int stride) {
  Ints words{};
  LIMBWISE_UNROLL for (int r = 0; r < kFloatLanes; ++r) {
    words[r] = load_as<std::int32_t>(static_cast<const char*>(first) + r * stride);
  }
  return words;
}

/// Reads eight words from each of `kFloatLanes` records, `stride` bytes apart. `words[w]` gets
/// every record's word `w`.
inline void transpose_words(const void* records, int stride, Ints* words) {
  const char* bytes = static_cast<const char*>(records);
#ifdef LIMBWISE_BUILDING_AVX2
  LIMBWISE_UNROLL for (int half = 0; half < 2; ++half, bytes += 16, words += 4) {
    __m256i rows[4];
    LIMBWISE_UNROLL for (int r = 0; r < 4; ++r) {
      rows[r] = _mm256_loadu2_m128i((const __m128i*)(bytes + (r + 4) * stride),
                                    (const __m128i*)(bytes + r * stride));
    }
    const __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]);
    const __m256i b = _mm256_unpacklo_epi32(rows[2], rows[3]);
    const __m256i c = _mm256_unpackhi_epi32(rows[0], rows[1]);
    const __m256i d = _mm256_unpackhi_epi32(rows[2], rows[3]);
    words[0] = (Ints)_mm256_unpacklo_epi64(a, b);
    words[1] = (Ints)_mm256_unpackhi_epi64(a, b);
    words[2] = (Ints)_mm256_unpacklo_epi64(c, d);
    words[3] = (Ints)_mm256_unpackhi_epi64(c, d);
  }
#else
  LIMBWISE_UNROLL for (int w = 0; w < 8; ++w) words[w] = gather_word(bytes + 4 * w, stride);
#endif
}

}  // namespace
}  // namespace limbwise::runtime
