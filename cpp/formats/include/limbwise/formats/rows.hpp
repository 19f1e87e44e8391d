// Tables of numbers as text, digit for digit as printf's "%.*f" gives them.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace limbwise::formats {

inline constexpr int kMaxDecimals = 9;

struct Column {
  /// The first value, and the bytes from each to the next.
  const char* values;
  std::ptrdiff_t stride;
  /// The values are doubles, or else bytes that each choose one of the words.
  bool holds_words;
  int decimals;
};

struct RowStyle {
  char separator;
  std::string missing, line_end;
  std::vector<std::string> words;
};

/// The text of `count` rows, in pieces that follow each other.
std::vector<std::string> format_rows(std::span<const Column> columns, std::size_t count,
                                     const RowStyle& style);

}  // namespace limbwise::formats
