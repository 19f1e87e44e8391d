#include "limbwise/segment/segmenter.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::segment {

using namespace bindings;

namespace {

Frame frame_of(const Array<std::uint8_t>& array) {
  const auto pixels = rows<std::uint8_t>(array, "frame", {kAny, kAny, kAny});
  return {int(array.shape(1)), int(array.shape(0)), int(array.shape(2)), pixels};
}

/// `joints` is (person, 19, 3): the head, and then each side's in the order of `Side`.
std::vector<Skeleton> skeletons_of(const Array<int>& ids, const Array<float>& joints) {
  struct Joints {
    Joint head;
    std::array<Side, 2> sides;
  };
  std::vector<Skeleton> skeletons;
  const auto all = rows<Joints>(joints, "joints", {ids.size(), sizeof(Joints) / sizeof(Joint), 3});
  for (const int id : rows<int>(ids, "ids", {kAny})) {
    const auto& [head, sides] = all[skeletons.size()];
    skeletons.push_back({id, head, sides});
  }
  return skeletons;
}

}  // namespace

void bind_segmentation(py::module_ module) {
  module.attr("OPTIONS") = option_table<Options>();
  py::class_<Shared<Survey>>(module, "Survey")
      .def(py::init([](const py::dict& values, bool describe) {
        Options options = options_from<Options>(values);
        options.describe = describe;
        return new Shared<Survey>(options);
      }))
      .def("wants",
           [](Shared<Survey>& self, std::int64_t index) {
             return self.with([&](Survey& survey) { return survey.wants(index); });
           })
      .def("add",
           [](Shared<Survey>& self, const Array<std::uint8_t>& array) {
             const Frame frame = frame_of(array);
             self.with([&](Survey& survey) { survey.add(frame); });
           })
      .def("place",
           [](Shared<Survey>& self, std::int64_t index, const Array<int>& ids,
              const Array<float>& joints) {
             const std::vector<Skeleton> skeletons = skeletons_of(ids, joints);
             self.with([&](Survey& survey) { survey.place(index, skeletons); });
           })
      .def("missed", [](Shared<Survey>& self, const Array<std::uint8_t>& array,
                        const Array<int>& ids, const Array<float>& joints) {
        const Frame frame = frame_of(array);
        const std::vector<Skeleton> skeletons = skeletons_of(ids, joints);
        return self.with([&](Survey& survey) { return survey.missed(frame, skeletons); });
      });

  py::class_<Shared<Segmenter>>(module, "Segmenter")
      .def(py::init([](Shared<Survey>& given) {
        return given.with([](Survey& survey) { return new Shared<Segmenter>(std::move(survey)); });
      }))
      .def("push",
           [](Shared<Segmenter>& self, const Array<std::uint8_t>& array, const Array<int>& ids,
              const Array<float>& joints) {
             const Frame frame = frame_of(array);
             const std::vector<Skeleton> skeletons = skeletons_of(ids, joints);
             Result result =
                 self.with([&](Segmenter& segmenter) { return segmenter.push(frame, skeletons); });
             return py::make_tuple(
                 to_array<bool>(std::move(result.mask)),
                 to_array<regions::Label>(std::move(result.regions)),
                 to_array<int>(std::move(result.people), {sizeof(Person) / sizeof(int)}),
                 result.camera_moved);
           })
      .def("background", [](Shared<Segmenter>& self) {
        return to_array<std::uint8_t>(
            self.with([](Segmenter& segmenter) { return segmenter.background(); }));
      });
}

}  // namespace limbwise::segment
