#include "limbwise/regions/cut.hpp"
#include "limbwise/regions/image.hpp"
#include "limbwise/runtime/threads.hpp"
#include "limbwise/runtime/vector_level.hpp"
#include "limbwise/statistics/student.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::regions {

using namespace bindings;

namespace {

constexpr py::ssize_t kMoments = sizeof(Region) / sizeof(double);

/// Labels, then regions as rows of moments and borders as rows of bytes.
py::tuple to_arrays(Partition&& partition) {
  return py::make_tuple(
      to_array<Label>(std::move(partition.labels)),
      to_array<double>(std::move(partition.graph.regions), {kMoments}),
      to_array<std::uint8_t>(std::move(partition.graph.borders), {sizeof(Border)}));
}

void bind_regions(py::module_& module) {
  module.attr("REGION_OPTIONS") = option_table<ImageOptions>();
  module.attr("MOST_CHANNELS") = kMaxChannels;
  module.attr("MOST_PIXELS") = kMaxPixels;

  module.def(
      "divide", [](const Array<float>& values, const std::optional<Array<std::uint8_t>>& valid,
                   const py::dict& settings, bool merged) {
        Image image;
        image.values = rows<float>(values, "image", {kAny, kAny, kAny});
        image.height = values.shape(0), image.width = values.shape(1);
        image.channels = values.shape(2);
        std::vector<std::uint8_t> present;
        if (valid)
          present = copied_rows<std::uint8_t>(*valid, "valid", {image.height, image.width});
        image.valid = present;
        const auto options = options_from<ImageOptions>(settings);
        return to_arrays(
            without_gil([&] { return (merged ? segment_image : oversegment)(image, options); }));
      });

  module.def("merge", [](const Array<double>& moment_array, const Array<std::uint8_t>& border_array,
                         const py::dict& settings) {
    const auto options = options_from<MergeOptions>(settings);
    const auto moments = rows<Region>(moment_array, "moments", {kAny, kMoments});
    const auto borders = rows<Border>(border_array, "borders", {kAny, sizeof(Border)});
    Graph graph{{moments.begin(), moments.end()}, {borders.begin(), borders.end()}};
    return to_arrays(without_gil([&] { return merge(std::move(graph), options); }));
  });

  module.def("most_probable",
             [](const Array<double>& odds_array, const Array<std::uint8_t>& bond_array) {
               const auto log_odds = rows<double>(odds_array, "log_odds", {kAny});
               const auto bonds = copied_rows<Bond>(bond_array, "bonds", {kAny, sizeof(Bond)});
               return to_array<bool>(without_gil([&] { return most_probable(log_odds, bonds); }));
             });
}

}  // namespace
}  // namespace limbwise::regions

namespace limbwise::bindings {

void bind_support(py::module_ module) {
  py::class_<OptionTable>(module, "OptionTable")
      .def("__getitem__",
           [](const OptionTable& self, const py::str& name) -> py::object {
             return self.defaults[name];
           })
      .def("__iter__", [](const OptionTable& self) { return py::iter(self.defaults); })
      .def("check", [](const OptionTable& self, const py::dict& values) { self.check(values); });

  regions::bind_regions(module);
  module.def("student_quantile", statistics::student_quantile);
  module.def("set_threads", runtime::set_threads);
  module.def("threads", runtime::threads);
  module.def("set_vector_level", runtime::set_vector_level);
  module.def("vector_levels", runtime::vector_levels);
  module.def("has_fast_integer_vectors", runtime::has_fast_integer_vectors);

  watch_process();
  py::class_<ForkSafeLock>(module, "ForkSafeLock")
      .def(py::init())
      .def("__enter__",
           [](ForkSafeLock& mutex) {
             if (!mutex.try_lock()) without_gil([&] { mutex.lock(); });
           })
      .def("__exit__", [](ForkSafeLock& mutex, const py::args&) { mutex.unlock(); })
      .def("__reduce__", [](const ForkSafeLock&) { return remade_from<ForkSafeLock>(); });
}

}  // namespace limbwise::bindings
