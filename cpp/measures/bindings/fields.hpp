// What the measures' bindings share. Results go to Python with None for NaN.
#pragma once

#include "body/bindings/motion_view.hpp"
#include "limbwise/measures/counter.hpp"

namespace limbwise::bindings {

inline std::optional<double> known(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

/// Empty for None, which means that every joint that is there was seen.
inline std::span<const measures::Seen> seen_of(const std::optional<Array<bool>>& seen,
                                               py::ssize_t count) {
  if (!seen) return {};
  return rows<measures::Seen>(*seen, "seen", {count, body::kJoints});
}

/// Times that are sorted and searched must be numbers.
template <class Row>
std::vector<Row> finite_rows(const Array<double>& array, const char* name, const Shape& shape) {
  auto found = copied_rows<Row>(array, name, shape);
  const auto* values = reinterpret_cast<const double*>(found.data());
  if (!Eigen::ArrayXd::Map(values, array.size()).allFinite()) {
    throw InputError(std::string(name) + " must be finite");
  }
  return found;
}

}  // namespace limbwise::bindings
