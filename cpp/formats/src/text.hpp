// Lines, words and numbers in a file's text.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>

#ifdef __APPLE__
#include <xlocale.h>
#endif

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

inline constexpr double kTens[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};

/// Appends up to eight digits to `value`, with no branch on their count, which it returns.
inline int take_digits(const char*& at, const char* end, double& value) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bytes = 0;
  end - at >= 8 ? std::memcpy(&bytes, at, 8) : std::memcpy(&bytes, at, end - at);
  bytes ^= 0x3030303030303030;
  const int count =
      std::countr_zero(((bytes + 0x7676767676767676) | bytes) & 0x8080808080808080) / 8;
  bytes = bytes << (32 - 4 * count) << (32 - 4 * count);
  bytes = (bytes * (1 + (10 << 8)) >> 8) & 0x00ff00ff00ff00ff;
  bytes = (bytes * (1 + (100 << 16)) >> 16) & 0x0000ffff0000ffff;
  value = value * kTens[count] + static_cast<std::int32_t>(bytes * (1 + (10000ull << 32)) >> 32);
  at += count;
  return count;
}

/// Reads an unsigned number, and returns where it ends. Out of range, the value is not finite.
inline const char* convert(const char* at, const char* end, double& value) {
#ifdef __APPLE__  // Its from_chars takes no floats before macOS 26.
  const std::string_view text(at, end);
  const std::string copy(text.substr(0, text.find_first_not_of("0123456789.eE+-")));
  char* stop;
  value = strtod_l(copy.c_str(), &stop, nullptr);
  return at + (stop - copy.c_str());
#else
  value = NAN;
  return std::from_chars(at, end, value).ptr;
#endif
}

struct Number {
  double value;
  const char* end;  // Null if there is no finite number.
  char mark;        // The decimal point or comma, or 0.
};

/// The number at `at`, rounded exactly. Short ones are ours, since from_chars takes 40% longer.
inline Number scan_number(const char* at, const char* end, bool comma_is_decimal = true) {
  if (at == end) return {};
  const double sign = 1 - 2 * (*at == '-');
  at += (*at == '-') | (*at == '+');
  const char* const first = at;
  double value = 0;
  while (take_digits(at, end, value) == 8) continue;
  const std::ptrdiff_t whole = at - first;
  const char mark = at < end && (*at == '.' || (*at == ',' && comma_is_decimal)) ? *at++ : 0;
  const int decimals = mark ? take_digits(at, end, value) : 0;
  if (whole + decimals == 0) return {};
  if (whole + decimals <= 15 && (at == end || !(is_digit(*at) || lower(*at) == 'e'))) {
    return {sign * value / kTens[decimals], at, mark};
  }
  if (char copy[64]; mark == ',') {
    const char* last =
        std::replace_copy(first, first + std::min(end - first, std::ssize(copy)), copy, ',', '.');
    at = first + (convert(copy, last, value) - copy);
  } else {
    at = convert(first, end, value);
  }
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
