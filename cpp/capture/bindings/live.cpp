#include "limbwise/lift/live.hpp"

#include <pybind11/eigen.h>

#include "limbwise/lift/focal_length.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace lift;

py::object push(Shared<LiveLifter>& self, double time, const Array<double>& xy,
                const std::optional<Array<double>>& confidence) {
  const py::ssize_t count = self.constants().keypoints();
  const double* points = rows<double>(xy, "xy", {count, 2}).data();
  const double* sure =
      confidence ? rows<double>(*confidence, "confidence", {count}).data() : nullptr;
  const auto found = self.with([&](LiveLifter& lifter) {
    const LivePose* pose = lifter.push(time, points, sure);
    return pose ? std::optional(*pose) : std::nullopt;
  });
  if (!found) return py::none();
  const auto* statuses = reinterpret_cast<const std::uint8_t*>(found->statuses.data());
  return py::make_tuple(found->time, py::array_t<double>({body::kJoints, 3}, found->pose.data()),
                        py::array_t<std::uint8_t>(body::kJoints, statuses), found->angles,
                        py::array_t<double>(body::kJoints, found->margins.data()),
                        py::array_t<double>({body::kLinkCount, 2}, found->link_spreads.data()),
                        found->placement.rotation, found->placement.translation);
}

}  // namespace

void bind_live(py::module_& module) {
  module.attr("USUAL_FOCAL_SPREAD") = kUsualFocalSpread;
  module.attr("LIVE_LAG") = kLiveLag;
  py::class_<Shared<LiveLifter>>(module, "LiveLifter")
      .def(py::init<const Network&, const KeypointMap&, const Options&>(), "network"_a, "map"_a,
           "options"_a, py::keep_alive<1, 2>())
      .def_property_readonly("lens",
                             [](const Shared<LiveLifter>& self) { return self.constants().lens(); })
      .def("push", push, "time"_a, "xy"_a, "confidence"_a);
}

}  // namespace limbwise::bindings
