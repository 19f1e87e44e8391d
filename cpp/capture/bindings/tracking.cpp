// These objects change while the GIL is held, so that threads cannot meet inside one.
#include "limbwise/tracking/tracker.hpp"
#include "limbwise/tracking/way_up.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::tracking {

using namespace bindings;

namespace {

std::vector<Eigen::Vector3d> triples(const std::optional<Array<double>>& array, const char* name) {
  if (!array) return {};
  return copied_rows<Eigen::Vector3d>(*array, name, {kAny, 3});
}

}  // namespace

void bind_tracking(py::module_ module) {
  py::class_<Detection>(module, "Detection", py::is_final())
      .def(py::init([](const Array<double>& points, const std::optional<Array<double>>& points_3d,
                       const std::optional<Array<double>>& appearance) {
             return Detection(triples(points, "points"), triples(points_3d, "points_3d"),
                              triples(appearance, "appearance"));
           }),
           "points"_a, "points_3d"_a = py::none(), "appearance"_a = py::none())
      .def_property_readonly("xy",
                             [](const Detection& self) {
                               std::vector<Eigen::Vector2d> xy;
                               for (const Point& point : self.points())
                                 xy.push_back(point.head<2>());
                               return to_array<double>(std::move(xy), {2});
                             })
      .def_property_readonly("confidence",
                             [](const Detection& self) {
                               std::vector<double> sure;
                               for (const Point& point : self.points()) sure.push_back(point.z());
                               return to_array<double>(std::move(sure));
                             })
      .def_property_readonly("size", [](const Detection& self) { return self.size(); });

  module.def("pose_distance",
             [](const Detection& a, const Detection& b) { return pose_distance(a, b); });
  module.def("mean_of", [](const Detection& a, const Detection& b) { return mean_of(a, b); });
  module.def("lies_on", [](const Detection& a, const Detection& b) { return lies_on(a, b); });

  py::class_<Track, std::shared_ptr<Track>>(module, "Track", py::is_final())
      .def_property_readonly("first", [](const Track& self) { return self.first(); })
      .def_property_readonly("last", [](const Track& self) { return self.last(); })
      .def_property_readonly("end", [](const Track& self) { return self.end(); })
      .def_property_readonly("count", [](const Track& self) { return self.count(); })
      .def_property_readonly("liveliness", [](const Track& self) { return self.liveliness(); })
      .def_property_readonly("velocity",
                             [](const Track& self) { return py::array(2, self.velocity().data()); })
      .def("bridge", [](Track& self) { self.bridge(); })
      .def("precede", [](Track& self, double time,
                         const Detection& detection) { self.precede(time, detection); })
      .def("arrays", [](const Track& self) {
        const auto count = std::ssize(self.times());
        const Shape shape{count, std::ssize(self.last().points()), py::ssize_t(self.width())};
        return py::make_tuple(py::array(count, self.times().data()),
                              to_array<bool>(std::vector(self.bridged())),
                              py::array(shape, self.rows().data()));
      });

  py::class_<Tracker>(module, "Tracker", py::is_final())
      .def(py::init())
      .def("update",
           [](Tracker& self, double time, const std::vector<Detection>& detections) {
             return self.update(time, detections);
           })
      .def("cut", [](Tracker& self) { self.cut(); })
      .def("forget", [](Tracker& self) { self.forget(); })
      .def("people",
           [](Tracker& self, double least_seconds) { return self.people(least_seconds); });

  module.def("turn_to_upright", [](const lift::KeypointMap& map, const Array<double>& time_array,
                                   const Array<double>& xy_array,
                                   const std::optional<Array<double>>& confidence_array) {
    const auto times = timestamps(time_array);
    const py::ssize_t frames = times.size(), count = map.size();
    const auto xy = rows<double>(xy_array, "xy", {frames, count, 2});
    std::span<const double> confidence;
    if (confidence_array)
      confidence = rows<double>(*confidence_array, "confidence", {frames, count});
    return without_gil([&] { return turn_to_upright(map, times, xy, confidence); });
  });

  module.def("people", [](const Array<double>& time_array, const Array<std::int64_t>& count_array,
                          const Array<double>& point_array, double least_seconds) {
    const auto times = timestamps(time_array);
    const auto counts = copied_rows<std::int64_t>(count_array, "counts", {std::ssize(times)});
    const auto points = rows<Point>(point_array, "points", {kAny, kAny, 3});
    const std::size_t each = point_array.shape(1);
    return without_gil([&] { return track_people(times, counts, points, each, least_seconds); });
  });
}

}  // namespace limbwise::tracking
