// Takes the long lists of numbers out of JSON, which leaves little for a general parser to do.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace limbwise::formats {

class NumberLists {
 public:
  /// The lists are the values of these keys, at any depth.
  explicit NumberLists(std::vector<std::string> keys) : keys_(std::move(keys)) {}

  /// The text, with its number from 1 in place of each list of numbers or of equal rows of them.
  /// A lone number counts as a list, so that no other is left there. NaN and null are missing.
  std::string extract(std::string_view json);

  struct List {
    std::size_t start, size;
    /// The length of its rows, or 0 if it has none.
    std::size_t width;
  };
  const List& list(std::size_t number) const;
  std::span<const double> values(const List& list) const {
    return std::span(values_).subspan(list.start, list.size);
  }

 private:
  std::vector<std::string> keys_;
  std::vector<double> values_;
  std::vector<List> lists_;
};

}  // namespace limbwise::formats
