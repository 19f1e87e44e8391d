// Lines, words and numbers in a file's text.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::formats {

inline bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c; }

inline bool is_word(std::string_view text, std::string_view lower_case) {
  return std::ranges::equal(text, lower_case, {}, lower);
}

inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the next word from `text`. It is empty at the end.
inline std::string_view take_word(std::string_view& text) {
  const auto first = std::ranges::find_if_not(text, is_blank);
  const auto last = std::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

/// Old Mac files end their lines with a carriage return alone.
inline char line_end_of(std::string_view text) {
  return text.find('\n') == std::string_view::npos ? '\r' : '\n';
}

inline std::string_view take_line(std::string_view& text, char line_end) {
  const std::string_view line = text.substr(0, text.find(line_end));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// A piece of a file, fit for a message.
inline std::string quoted(std::string_view piece) {
  std::string shown(piece.substr(0, 40));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + "'";
}

/// Throws, naming the line of `text` on which `piece` starts.
[[noreturn]] inline void refuse(std::string_view text, std::string_view piece,
                                const std::string& cause) {
  const auto line = 1 + std::count(text.data(), piece.data(), line_end_of(text));
  throw InputError("line " + std::to_string(line) + ": " + cause);
}

namespace digits {

inline constexpr double kTens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                   1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                   1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/// Appends the digits at `at` to `value`, eight at a time and with no branch on their count.
inline int take(const char*& at, const char* end, double& value) {
  static_assert(std::endian::native == std::endian::little);
  const char* const first = at;
  for (int count = 8; count == 8; at += count) {
    std::uint64_t bytes = 0;
    if (end - at >= 8) [[likely]] {
      std::memcpy(&bytes, at, 8);
    } else {
      std::memcpy(&bytes, at, end - at);
    }
    bytes ^= 0x3030303030303030;
    count = std::countr_zero(((bytes + 0x7676767676767676) | bytes) & 0x8080808080808080) / 8;
    bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
    bytes = (bytes * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
    bytes = (bytes * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
    value = value * kTens[count] + static_cast<std::int32_t>(bytes * (1 + (10000ull << 32)) >> 32);
  }
  return static_cast<int>(at - first);
}

}  // namespace digits

struct Number {
  double value;
  const char* end;  // Null if there is no finite number.
  char mark;        // The decimal point or comma, or 0.
};

/// The number that starts at `at`. Up to 15 digits are rounded exactly; more, to within 1e-15.
inline Number scan_number(const char* at, const char* end, bool comma_is_decimal = true) {
  if (at == end) return {};
  const double sign = 1 - 2 * (*at == '-');
  at += (*at == '-') | (*at == '+');
  double value = 0;
  int decimals = 0;
  char mark = 0;
  const int whole = digits::take(at, end, value);
  if (at < end && (*at == '.' || (*at == ',' && comma_is_decimal))) {
    mark = *at++;
    decimals = digits::take(at, end, value);
  }
  if (whole + decimals == 0) return {};
  if (at < end && (*at | ' ') == 'e') [[unlikely]] {
    const bool negative = ++at < end && *at == '-';
    at += negative || (at < end && *at == '+');
    double exponent = 0;
    if (digits::take(at, end, exponent) == 0 || exponent > 999) return {};
    decimals += static_cast<int>(negative ? exponent : -exponent);
  }
  value = decimals >= 0 && decimals <= 22 ? value / digits::kTens[decimals]
                                          : value * std::pow(10.0, -decimals);
  return value < 1e100 ? Number{sign * value, at, mark} : Number{};
}

/// The word of `text` that starts at `at`, as a number.
inline double number_at(std::string_view text, const char* at) {
  const char* const end = text.data() + text.size();
  const Number number = scan_number(at, end);
  if (number.end && (number.end == end || is_blank(*number.end))) [[likely]]
    return number.value;
  std::string_view rest(at, end);
  const std::string_view word = take_word(rest);
  refuse(text, word, word.empty() ? "the file is cut off" : quoted(word) + " is not a number");
}

}  // namespace limbwise::formats
