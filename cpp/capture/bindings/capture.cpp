#include <pybind11/eigen.h>

#include "limbwise/lift/focal_length.hpp"
#include "limbwise/lift/live.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::lift {

using namespace bindings;

namespace {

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

void bind_live(py::module_& module) {
  module.attr("USUAL_FOCAL_SPREAD") = kTypicalFocalSpread;
  module.attr("LIVE_LAG") = kLiveLag;
  py::class_<Shared<LiveLifter>>(module, "LiveLifter")
      .def(py::init<const Network&, const KeypointMap&, const Options&>(), py::keep_alive<1, 2>())
      .def_property_readonly("lens",
                             [](const Shared<LiveLifter>& self) { return self.constants().lens(); })
      .def("push", push);
}

}  // namespace

void bind_lifting(py::module_& module);
void bind_lift_parts(py::module_& module);
void bind_solver(py::module_& module);

void bind_capture(py::module_ module) {
  module.attr("OPTIONS") = option_table<Options>();
  module.attr("KEYPOINTS") = known_keypoints();

  py::class_<Network>(module, "Network").def(py::init([](const py::bytes& weights) {
    return without_gil([file = std::string_view(weights)] { return Network(file); });
  }));

  py::class_<KeypointMap>(module, "KeypointMap")
      .def(py::init([](const std::vector<std::string>& names) { return KeypointMap(names); }))
      .def_property_readonly("has_landmarks",
                             [](const KeypointMap& map) { return map.has_landmarks(); });

  py::class_<body::Lens>(module, "Lens")
      .def(py::init<Eigen::Vector2d, Eigen::Vector2d, std::array<double, 5>>())
      .def("__reduce__",
           [](const body::Lens& lens) {
             return remade_from<body::Lens>(lens.focal, lens.centre, lens.distortion);
           })
      .def_readonly("focal", &body::Lens::focal)
      .def_readonly("centre", &body::Lens::centre)
      .def_readonly("distortion", &body::Lens::distortion)
      .def("pixels", [](const body::Lens& lens, const Array<double>& rays) {
        using Point = Eigen::Matrix<double, 2, 1, Eigen::DontAlign>;
        std::vector<Point> pixels;
        for (const Point& ray : rows<Point>(rays, "rays", {kAny, 2}))
          pixels.push_back(lens.pixel(ray));
        return to_array<double>(std::move(pixels), {2});
      });

  py::class_<Options>(module, "LiftOptions")
      .def(py::init([](const py::dict& values, const Eigen::Vector2d& image_size,
                       std::optional<body::Lens> lens, bool from_detector, bool camera_moves) {
        Options options = options_from<Options>(values);
        options.image_size = image_size, options.lens = lens;
        options.from_detector = from_detector, options.camera_moves = camera_moves;
        options.validate();
        return options;
      }))
      .def_readwrite("residuals", &Options::residuals);

  bind_lifting(module);
  bind_live(module);
  bind_lift_parts(module);
  bind_solver(module);
}

}  // namespace limbwise::lift
