#include "formats/src/words_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

#ifdef LIMBWISE_BUILDING_AVX2
#include <immintrin.h>
#endif

namespace limbwise::formats::LIMBWISE_LEVEL {
namespace {

using Bytes = unsigned char __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
using Flags = char __attribute__((vector_size(LIMBWISE_VECTOR_BYTES)));
constexpr int kBlock = 64;

std::uint32_t bits_of(Flags flags) {
#if defined(LIMBWISE_BUILDING_AVX2)
  return __builtin_ia32_pmovmskb256(flags);
#elif defined(__SSE2__)
  return __builtin_ia32_pmovmskb128(flags);
#else
  std::uint32_t bits = 0;
  for (unsigned i = 0; i < sizeof flags; ++i) bits |= (flags[i] & 1u) << i;
  return bits;
#endif
}

/// A bit for each character of a block that is not blank.
std::uint64_t nonblank_bits(const char* block) {
  std::uint64_t nonblank = 0;
  for (int i = 0; i < kBlock; i += sizeof(Bytes)) {
    const auto flags = reinterpret_cast<Flags>(runtime::load_as<Bytes>(block + i) > ' ');
    nonblank |= std::uint64_t{bits_of(flags)} << i;
  }
  return nonblank;
}

#ifdef LIMBWISE_BUILDING_AVX2
/// By where a number's whole part and the number end: the shuffle that puts eight digits on each
/// side of the point, and what to divide them by, without and with a minus. NaN if they do not fit.
struct Shapes {
  alignas(16) signed char shuffles[16][16][16] = {};
  double divisors[16][16][2] = {};

  constexpr Shapes() {
    for (int whole = 0; whole < 16; ++whole) {
      for (int size = 0; size < 16; ++size) {
        for (int i = 0; i < 16; ++i) {
          const int place = whole - 8 + i + (i >= 8);
          shuffles[whole][size][i] = place < size ? place : -1;
        }
        const bool fits = whole < 8 && size - whole < 10 && (whole > 0 || size > 1);
        divisors[whole][size][0] = fits ? 1e8 : __builtin_nan("");
        divisors[whole][size][1] = fits ? -1e8 : __builtin_nan("");
      }
    }
  }
};
constexpr Shapes kShapes;

inline __m128i aligned_digits(const char* word, double& divisor) {
  const bool negative = *word == '-';
  word += negative;
  const __m128i digits = _mm_sub_epi8(runtime::load_as<__m128i>(word), _mm_set1_epi8('0'));
  const unsigned others =
      _mm_movemask_epi8(_mm_adds_epu8(digits, _mm_set1_epi8(128 - 10))) | 1 << 15;
  const std::size_t whole = __builtin_ctz(others);
  const std::size_t size = __builtin_ctz((others & (others - (word[whole] == '.'))) | 1 << 15);
  const bool ends = static_cast<unsigned char>(word[size]) <= ' ';
  divisor = ends ? kShapes.divisors[whole][size][negative] : __builtin_nan("");
  return _mm_shuffle_epi8(digits, runtime::load_as<__m128i>(kShapes.shuffles[whole][size]));
}

/// Sums the digits of four numbers pair by pair.
inline __m256d four_numbers(const __m128i* digits) {
  const auto in_fours = [&](int first) {
    const __m256i twos = _mm256_maddubs_epi16(runtime::load_as<__m256i>(digits + first),
                                              _mm256_set1_epi16(1 << 8 | 10));
    return _mm256_madd_epi16(twos, _mm256_set1_epi32(1 << 16 | 100));
  };
  const __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(in_fours(0), in_fours(2)),
                                           _mm256_set1_epi32(1 << 16 | 10000));
  const __m256i parts =
      _mm256_permutevar8x32_epi32(eights, _mm256_setr_epi32(0, 4, 2, 6, 1, 5, 3, 7));
  return _mm256_cvtepi32_pd(_mm256_castsi256_si128(parts)) * 1e8 +
         _mm256_cvtepi32_pd(_mm256_extracti128_si256(parts, 1));
}
#endif

}  // namespace

#ifdef LIMBWISE_BUILDING_AVX2
bool read_plain_numbers(const char* text, const int* starts, const int* columns, int count,
                        double* values) {
  constexpr int kBatch = 64;
  __m128i digits[kBatch];
  double divisors[kBatch];
  int left = 0;
  for (int first = 0; first < count; first += kBatch) {
    const int size = runtime::minimum(kBatch, count - first);
    for (int i = 0; i < size; ++i) {
      digits[i] = aligned_digits(text + starts[columns[first + i]], divisors[i]);
    }
    for (int i = size; i % 4; ++i) digits[i] = __m128i{}, divisors[i] = 1;
    for (int i = 0; i < size; i += 4) {
      const __m256d numbers = four_numbers(digits + i) / _mm256_loadu_pd(divisors + i);
      left |= _mm256_movemask_pd(_mm256_cmp_pd(numbers, numbers, _CMP_UNORD_Q));
      _mm256_storeu_pd(divisors + i, numbers);
    }
    __builtin_memcpy(values + first, divisors, size * sizeof(double));
  }
  return left;
}
#else
bool read_plain_numbers(const char*, const int*, const int*, int count, double* values) {
  for (int i = 0; i < count; ++i) values[i] = __builtin_nan("");
  return true;
}
#endif

int find_words(const char* text, int size, int* starts) {
  int count = 0;
  std::uint64_t before = 0;
  for (int first = 0; first < size; first += kBlock) {
    std::uint64_t nonblank;
    if (size - first >= kBlock) {
      nonblank = nonblank_bits(text + first);
    } else {
      char last[kBlock] = {};
      __builtin_memcpy(last, text + first, size - first);
      nonblank = nonblank_bits(last);
    }
    std::uint64_t edges = nonblank & ~(nonblank << 1 | before);
    before = nonblank >> 63;
    // A fixed number at a time, since a loop that stops at the last word is mispredicted.
    int* out = starts + count;
    count += __builtin_popcountll(edges);
    while (edges) {
      LIMBWISE_UNROLL
      for (int i = 0; i < 10; ++i, edges &= edges - 1) {
        *out++ = first + __builtin_ctzll(edges | std::uint64_t{1} << 63);
      }
    }
  }
  return count;
}

}  // namespace limbwise::formats::LIMBWISE_LEVEL
