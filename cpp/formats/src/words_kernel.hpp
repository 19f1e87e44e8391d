#pragma once

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::formats {

/// `starts` needs room for this many more than there are words.
inline constexpr int kSpareStarts = 16;

/// Writes where each run of non-blank characters starts, and returns their count.
LIMBWISE_KERNEL(int find_words(const char* text, int size, int* starts))

/// `read_plain_numbers` looks this far past a word's start.
inline constexpr int kNumberReach = 17;

/// Converts the words in `columns` that are plain decimals, such as -12.345, and leaves NaN for
/// others. Returns whether it left any. Without AVX2 it leaves them all.
LIMBWISE_KERNEL(bool read_plain_numbers(const char* text, const int* starts, const int* columns,
                                        int count, double* values))

}  // namespace limbwise::formats
