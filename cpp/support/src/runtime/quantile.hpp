#pragma once

#include <algorithm>
#include <ranges>

namespace limbwise {

/// The value that `share` of the others lie below, or zero if there are none. Reorders `values`.
template <std::ranges::contiguous_range Values>
std::ranges::range_value_t<Values> quantile(Values&& values, double share) {
  if (values.empty()) return 0;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

template <std::ranges::contiguous_range Values>
auto median(Values&& values) {
  return quantile(values, 0.5);
}

}  // namespace limbwise
