#include "limbwise/segment/segmenter.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace segment;

Frame frame_of(const Array<std::uint8_t>& array) {
  const auto pixels = rows<std::uint8_t>(array, "frame", {kAny, kAny, kAny});
  return {int(array.shape(1)), int(array.shape(0)), int(array.shape(2)), pixels};
}

}  // namespace

void bind_segment(py::module_& core) {
  py::module_ module = core.def_submodule("segment");

  py::class_<Shared<Survey>>(module, "Survey")
      .def(py::init([](double threshold, int working_pixels, bool describe, bool denoise,
                       bool shadows, bool previous_frame, int unit) {
             require(unit >= 0 && unit <= int(Unit::kRegions), "there is no such unit");
             return new Shared<Survey>(Options{threshold, working_pixels, describe, denoise,
                                               shadows, previous_frame, Unit(unit)});
           }),
           "threshold"_a, "working_pixels"_a, "describe"_a, "denoise"_a, "shadows"_a,
           "previous_frame"_a, "unit"_a)
      .def(
          "wants",
          [](Shared<Survey>& self, std::int64_t index) {
            return self.with([&](Survey& survey) { return survey.wants(index); });
          },
          "index"_a)
      .def(
          "add",
          [](Shared<Survey>& self, const Array<std::uint8_t>& array) {
            const Frame frame = frame_of(array);
            self.with([&](Survey& survey) { survey.add(frame); });
          },
          "frame"_a);

  py::class_<Shared<Segmenter>>(module, "Segmenter")
      .def(py::init([](Shared<Survey>& given) {
             return given.with(
                 [](Survey& survey) { return new Shared<Segmenter>(std::move(survey)); });
           }),
           "survey"_a)
      .def(
          "push",
          [](Shared<Segmenter>& self, const Array<std::uint8_t>& array) {
            const Frame frame = frame_of(array);
            Result result = self.with([&](Segmenter& segmenter) { return segmenter.push(frame); });
            return py::make_tuple(
                to_array<bool>(std::move(result.mask)),
                to_array<regions::Label>(std::move(result.regions)),
                to_array<int>(std::move(result.people), {sizeof(Person) / sizeof(int)}),
                result.camera_moved);
          },
          "frame"_a)
      .def("background", [](Shared<Segmenter>& self) {
        return to_array<std::uint8_t>(
            self.with([](Segmenter& segmenter) { return segmenter.background(); }));
      });
}

}  // namespace limbwise::bindings
