#include "body/bindings/poses.hpp"
#include "limbwise/body/angles.hpp"
#include "limbwise/body/curves.hpp"
#include "limbwise/body/timeline.hpp"

namespace limbwise::body {

using namespace bindings;

namespace {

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

  module.def("smoothed", [](const Numbers& values, int reach) {
    return to_array<double>(smoothed(curve_of(values), reach));
  });
}

}  // namespace limbwise::body
