#include "body/bindings/poses.hpp"
#include "limbwise/body/angles.hpp"
#include "limbwise/body/curves.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::bindings {
namespace {

using namespace body;
using Numbers = Array<double>;

template <class Measure>
auto each_pose(const Array<double>& positions, Measure measure) {
  const auto poses = poses_of(positions);
  std::vector<decltype(measure(poses[0]))> values(poses.size());
  without_gil([&] {
    runtime::PeriodicCheckpoint checkpoints(4096);
    for (std::size_t t = 0; t < poses.size(); ++t) {
      checkpoints.step();
      values[t] = measure(poses[t]);
    }
  });
  return values;
}

Curve curve_of(const Numbers& values) { return rows<double>(values, "values", {kAny}); }

/// One number stands for `count` equal ones.
std::vector<double> for_each_of(py::ssize_t count, const Numbers& numbers, const char* name) {
  if (numbers.ndim() == 0) return std::vector(count, *numbers.data());
  return copied_rows<double>(numbers, name, {count});
}

}  // namespace

void bind_motion_view(py::module_& module);

void bind_body(py::module_ module) {
  std::vector<std::array<int, 4>> links;
  for (const auto& link : kLinks) links.push_back({link.from.a, link.from.b, link.to.a, link.to.b});
  module.attr("JOINTS") = kJointNames;
  module.attr("LINKS") = links;
  bind_motion_view(module);

  module.def("check_times",
             [](const Array<double>& times) { check_times(rows<double>(times, "times", {kAny})); });
  module.def("stature", [](const Array<double>& positions) {
    return to_array<double>(each_pose(positions, stature));
  });
  module.def("limb_angles", [](const Array<double>& positions) {
    return to_array<double>(each_pose(positions, limb_angles), {8});
  });

  module.def("turning_points", [](const Numbers& values, const Numbers& prominence) {
    return to_array<Row>(
        turning_points(curve_of(values), for_each_of(values.size(), prominence, "prominence")));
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
