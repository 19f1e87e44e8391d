// An options struct is the one place for each default and range, for Python too. It lists them as
//
//     static void fields(auto& self, auto visit) { visit("passes", self.passes, Range{1, 4}); }
//
// with a `Range` for a number, the names of its values for an enum, and `Flag{}` for a bool.
#pragma once

#include <array>
#include <cstdio>
#include <optional>
#include <string>

#include "limbwise/runtime/errors.hpp"

namespace limbwise {

struct Flag {};

struct Range {
  double low, high;
  const char* unit = nullptr;

  bool holds(double value) const { return value >= low && value <= high; }

  [[noreturn]] void refuse(std::string name, bool whole, const std::string& given) const {
    if (unit) name += ", in " + std::string(unit) + ",";
    throw InputError(name + " must be a " + (whole ? "whole " : "") + "number from " + text(low) +
                     " to " + text(high) + ", not " + given);
  }

  static std::string text(double number) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%g", number);
    return digits;
  }
};

template <class Options>
void check_fields(const Options& options) {
  Options::fields(options, []<class T, class Allowed>(const char* name, T value, Allowed allowed) {
    if constexpr (std::is_same_v<Allowed, Range>) {
      const std::optional<double> number = value;
      if (!number || allowed.holds(*number)) return;
      allowed.refuse(name, std::is_integral_v<T>, Range::text(*number));
    }
  });
}

}  // namespace limbwise
