#include <pybind11/eigen.h>

#include "body/bindings/motion_view.hpp"
#include "limbwise/formats/animation.hpp"
#include "limbwise/formats/blending.hpp"
#include "limbwise/formats/cardan.hpp"
#include "limbwise/formats/opensim.hpp"
#include "limbwise/formats/rotation_solver.hpp"
#include "limbwise/formats/rows.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::formats {

using namespace bindings;

namespace {

using Named = HeldMotion::Named;

py::list rows_as_text(const std::vector<std::pair<py::array, int>>& blocks, char separator,
                      const std::string& missing, const std::string& line_end,
                      const std::vector<std::string>& words) {
  std::vector<Column> columns;
  for (const auto& [block, decimals] : blocks) {
    const bool holds_words = py::isinstance<py::array_t<std::uint8_t>>(block);
    require(holds_words || py::isinstance<py::array_t<double>>(block), "a block has no known type");
    require(block.ndim() == 2 && block.shape(0) == blocks[0].first.shape(0),
            "the blocks must be tables of one length");
    for (py::ssize_t i = 0; i < block.shape(1); ++i) {
      const char* const first = static_cast<const char*>(block.data()) + i * block.strides(1);
      columns.push_back({first, block.strides(0), holds_words, decimals});
    }
  }
  const std::size_t count = blocks.empty() ? 0 : blocks[0].first.shape(0);
  const RowStyle style{separator, missing, line_end, words};
  py::list pieces;
  for (const auto& piece : without_gil([&] { return format_rows(columns, count, style); })) {
    pieces.append(py::bytes(piece));
  }
  return pieces;
}

py::list animations_of(const Array<double>& times, const Array<double>& positions,
                       const Array<double>& extras, const Named& landmarks,
                       const Named& rotations) {
  const HeldMotion motion(times, positions, landmarks, rotations, {});
  const auto points = rows<Eigen::Vector3d>(extras, "extras", {times.size(), kAny, 3});
  py::list bones;
  for (BoneAnimation& keys : without_gil([&] { return animate(motion.view(), points); })) {
    bones.append(py::make_tuple(keys.parent, to_array<double>(std::vector{keys.offset}, {3}),
                                to_array<double>(std::move(keys.translations), {3}),
                                to_array<float>(std::move(keys.rotations), {4})));
  }
  return bones;
}

py::array restored_lengths(const Array<double>& models, const Array<double>& blends) {
  const auto blended = poses_of(blends), lengths = poses_of(models, std::ssize(blended));
  std::vector<body::Pose> poses(blended.size());
  std::ranges::transform(lengths, blended, poses.begin(), with_lengths_of);
  return to_array<double>(std::move(poses), {body::kJoints, 3});
}

py::list curves_of(const std::vector<Array<float>>& bones) {
  std::vector<std::span<const Quaternion>> rotations;
  for (const auto& keys : bones) rotations.push_back(rows<Quaternion>(keys, "turns", {kAny, 4}));
  std::vector<CardanCurves> curves(rotations.size());
  without_gil([&] {
    runtime::parallel_for(rotations.size(),
                          [&](auto i) { curves[i] = cardan_curves(rotations[i]); });
  });
  py::list found;
  for (auto& [order, angles] : curves) {
    found.append(py::make_tuple(order, to_array<double>(std::move(angles), {3})));
  }
  return found;
}

}  // namespace

void bind_writing(py::module_& module) {
  std::vector<std::pair<std::string_view, int>> bones;
  for (const BoneDefinition& bone : kBoneDefinitions) bones.emplace_back(bone.name, bone.joint);
  module.attr("BONES") = bones;
  module.attr("COORDINATES") = kCoordinateNames;
  module.def("format_rows", &rows_as_text);
  module.def("animate", &animations_of, py::arg("times"), py::arg("positions"), py::arg("extras"),
             py::arg("landmarks") = py::dict(), py::arg("rotations") = py::dict());
  module.def("with_lengths_of", &restored_lengths);
  module.def("cardan_curves", &curves_of);
  module.def("opensim_coordinates", [](const HeldMotion& motion) {
    return to_array<double>(without_gil([&] { return opensim_coordinates(motion.view()); }),
                            {kCoordinateNames.size()});
  });
}

}  // namespace limbwise::formats
