#include "limbwise/formats/rows.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::formats {
namespace {

constexpr std::size_t kCellsInTask = 1 << 15, kTypicalCell = 10;
constexpr std::size_t kLongestNumber = 311 + kMaxDecimals;

/// "000" to "999", four bytes apart so that one move copies each.
constexpr auto kTriples = [] {
  std::array<char, 4004> digits{};
  for (int i = 0; i < 1000; ++i) {
    for (int place = 2, rest = i; place >= 0; --place, rest /= 10) {
      digits[4 * i + place] = static_cast<char>('0' + rest % 10);
    }
  }
  return digits;
}();

constexpr std::uint64_t power_of_ten(int n) { return n == 0 ? 1 : 10 * power_of_ten(n - 1); }

char* put_last_digits(char* out, std::uint64_t triple, int count) {
  std::memcpy(out, &kTriples[4 * triple + 3 - count], 4);
  return out + count;
}

template <int kCount>
char* put_digits(char* out, std::uint64_t value) {
  if constexpr (kCount <= 3)
    return put_last_digits(out, value, kCount);
  else
    return put_last_digits(put_digits<kCount - 3>(out, value / 1000), value % 1000, 3);
}

template <int kDecimals>
char* put_number(char* out, double value) {
  constexpr std::uint64_t kScale = power_of_ten(kDecimals);
  const double scaled = std::abs(value) * kScale;
  const std::int64_t below = scaled < 1e15 ? static_cast<std::int64_t>(scaled) : -1;
  const double rest = scaled - static_cast<double>(below);
  // Rounding the product can bring it onto a half, but never across one.
  if (below < 0 || rest == 0.5) {
    return std::to_chars(out, out + kLongestNumber, value, std::chars_format::fixed, kDecimals).ptr;
  }
  const std::uint64_t rounded = below + (rest > 0.5), whole = rounded / kScale;
  *out = '-';
  out += std::signbit(value);
  out = whole < 1000 ? put_last_digits(out, whole, 1 + (whole > 9) + (whole > 99))
                     : std::to_chars(out, out + 20, whole).ptr;
  if constexpr (kDecimals == 0) return out;
  *out = '.';
  return put_digits<kDecimals>(out + 1, rounded % kScale);
}

constexpr auto kPutNumber = []<int... kDecimals>(std::integer_sequence<int, kDecimals...>) {
  return std::array{&put_number<kDecimals>...};
}(std::make_integer_sequence<int, kMaxDecimals + 1>());

char* put_text(char* out, const std::string& text) { return std::ranges::copy(text, out).out; }

char* put_cell(char* out, const Column& column, std::ptrdiff_t row, const RowStyle& style) {
  const char* const cell = column.values + row * column.stride;
  if (column.holds_words) {
    const auto code = static_cast<unsigned char>(*cell);
    require(code < style.words.size(), "a column chooses a word that there is not");
    return put_text(out, style.words[code]);
  }
  double value;
  std::memcpy(&value, cell, sizeof value);
  return std::isnan(value) ? put_text(out, style.missing) : kPutNumber[column.decimals](out, value);
}

}  // namespace

std::vector<std::string> format_rows(std::span<const Column> columns, std::size_t count,
                                     const RowStyle& style) {
  require(!columns.empty(), "a table needs a column");
  for (const Column& column : columns) {
    require(column.decimals >= 0 && column.decimals <= kMaxDecimals, "decimals must be 0 to 9");
  }
  std::size_t room = std::max(kLongestNumber, style.missing.size());
  for (const std::string& word : style.words) room = std::max(room, word.size());
  room += 1 + style.line_end.size();

  const std::size_t rows_in_task = 1 + kCellsInTask / columns.size();
  std::vector<std::string> pieces((count + rows_in_task - 1) / rows_in_task);
  runtime::parallel_ranges(count, rows_in_task, [&](std::size_t first, std::size_t end) {
    std::string text((end - first) * columns.size() * kTypicalCell + room, '\0');
    char *out = text.data(), *last_start = out + text.size() - room;
    for (std::size_t row = first; row < end; ++row) {
      for (const Column& column : columns) {
        if (out > last_start) {
          const std::ptrdiff_t used = out - text.data();
          text.resize(2 * text.size());
          out = text.data() + used;
          last_start = text.data() + text.size() - room;
        }
        out = put_cell(out, column, static_cast<std::ptrdiff_t>(row), style);
        *out++ = style.separator;
      }
      out = put_text(out - 1, style.line_end);
    }
    text.resize(out - text.data());
    pieces[first / rows_in_task] = std::move(text);
  });
  return pieces;
}

}  // namespace limbwise::formats
