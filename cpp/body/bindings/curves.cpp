#include "limbwise/body/curves.hpp"

#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace body;
using Numbers = Array<double>;

Curve curve_of(const Numbers& values) { return rows<double>(values, "values", {kAny}); }

/// One number stands for `count` equal ones.
std::vector<double> for_each_of(py::ssize_t count, const Numbers& numbers, const char* name) {
  if (numbers.ndim() == 0) return std::vector(count, *numbers.data());
  return copied_rows<double>(numbers, name, {count});
}

}  // namespace

void bind_curves(py::module_& core) {
  py::module_ module = core.def_submodule("curves");
  module.def("turning_points", [](const Numbers& values, const Numbers& least) {
    return to_array<Row>(
        turning_points(curve_of(values), for_each_of(values.size(), least, "least")));
  });
  module.def("crossings", [](const Numbers& values, const Array<Row>& origin_array,
                             const Array<Row>& goal_array, const Numbers& levels) {
    const Curve curve = curve_of(values);
    const auto origins = copied_rows<Row>(origin_array, "origins", {kAny});
    const auto goals = copied_rows<Row>(goal_array, "goals", {std::ssize(origins)});
    auto found = for_each_of(std::ssize(origins), levels, "levels");
    for (std::size_t i = 0; i < found.size(); ++i)
      found[i] = crossing(curve, origins[i], goals[i], found[i]);
    return to_array<double>(std::move(found));
  });
  module.def("smoothed", [](const Numbers& values, int reach) {
    return to_array<double>(smoothed(curve_of(values), reach));
  });
  module.def("local_range", [](const Numbers& values, int block, int reach) {
    return to_array<double>(local_range(curve_of(values), block, reach));
  });
}

}  // namespace limbwise::bindings
