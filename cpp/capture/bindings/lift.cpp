#include "limbwise/lift/lift.hpp"

#include <pybind11/eigen.h>

#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {

void bind_lift(py::module_& module) {
  using namespace lift;
  module.attr("KEYPOINTS") = known_keypoints();

  py::class_<Network>(module, "Network")
      .def(py::init([](const py::bytes& weights) {
             return without_gil([file = std::string_view(weights)] { return Network(file); });
           }),
           "weights"_a);

  py::class_<KeypointMap>(module, "KeypointMap")
      .def(py::init([](const std::vector<std::string>& names) { return KeypointMap(names); }),
           "names"_a)
      .def_property_readonly("has_landmarks",
                             [](const KeypointMap& map) { return map.has_landmarks(); });

  py::class_<body::Lens>(module, "Lens")
      .def(py::init<Eigen::Vector2d, Eigen::Vector2d, std::array<double, 5>>(), "focal"_a,
           "centre"_a, "distortion"_a)
      .def("__reduce__",
           [](const body::Lens& lens) {
             return remade_from<body::Lens>(lens.focal, lens.centre, lens.distortion);
           })
      .def_readonly("focal", &body::Lens::focal)
      .def_readonly("centre", &body::Lens::centre)
      .def_readonly("distortion", &body::Lens::distortion)
      .def(
          "pixels",
          [](const body::Lens& lens, const Array<double>& rays) {
            using Point = Eigen::Matrix<double, 2, 1, Eigen::DontAlign>;
            std::vector<Point> pixels;
            for (const Point& ray : rows<Point>(rays, "rays", {kAny, 2}))
              pixels.push_back(lens.pixel(ray));
            return to_array<double>(std::move(pixels), {2});
          },
          "rays"_a);

  py::class_<Options>(module, "LiftOptions")
      .def(py::init([](const Eigen::Vector2d& image_size, std::optional<body::Lens> lens,
                       std::optional<double> height, bool from_detector, bool camera_moves,
                       bool repair_sides, double longest_gap, int iterations, int passes,
                       bool paper) {
             const Options options{image_size,
                                   lens,
                                   height.value_or(kModelStature),
                                   from_detector,
                                   camera_moves,
                                   repair_sides,
                                   longest_gap,
                                   iterations,
                                   passes,
                                   paper ? Method::kPaper : Method::kLearnt};
             options.validate();
             return options;
           }),
           py::kw_only(), "image_size"_a, "lens"_a, "height"_a, "from_detector"_a, "camera_moves"_a,
           "repair_sides"_a, "longest_gap"_a, "iterations"_a, "passes"_a, "paper"_a);

  module.def(
      "lift",
      [](const Network& network, const KeypointMap& map, const Array<double>& times,
         const Array<double>& xy, const std::optional<Array<double>>& confidence,
         const Options& options) {
        const py::ssize_t frames = times.size(), count = map.size();
        const auto own_times = timestamps(times);
        Keypoints keypoints{own_times, rows<double>(xy, "xy", {frames, count, 2}), {}};
        if (confidence)
          keypoints.confidence = rows<double>(*confidence, "confidence", {frames, count});
        Result result = without_gil([&] { return lift::lift(network, map, keypoints, options); });
        return py::dict(
            "positions"_a = to_array<double>(std::move(result.poses), {body::kJoints, 3}),
            "status"_a = to_array<std::uint8_t>(std::move(result.statuses), {body::kJoints}),
            "margins"_a = to_array<double>(std::move(result.margins), {body::kJoints}),
            "link_spreads"_a =
                to_array<double>(std::move(result.link_spreads), {body::kLinkCount, 2}),
            "rotation"_a = result.placement.rotation,
            "translation"_a = result.placement.translation, "lens"_a = result.lens,
            "focal_spread"_a = result.focal_spread, "repaired_frames"_a = result.repaired_frames);
      },
      "network"_a, "map"_a, "times"_a, "xy"_a, "confidence"_a, "options"_a);
}

}  // namespace limbwise::bindings
