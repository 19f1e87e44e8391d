#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/formats/animation.hpp"
#include "limbwise/formats/cardan.hpp"
#include "limbwise/formats/opensim.hpp"
#include "limbwise/formats/poser.hpp"
#include "limbwise/formats/rows.hpp"
#include "limbwise/runtime/threads.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace exports;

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

py::list tracks_of(const Array<double>& times, const Array<double>& positions,
                   const Array<double>& extras) {
  const auto poses = poses_of(positions, times.size());
  const auto points = rows<Eigen::Vector3d>(extras, "extras", {times.size(), kAny, 3});
  const auto stamps = timestamps(times);
  py::list tracks;
  for (Track& track : without_gil([&] { return animate(stamps, poses, points); })) {
    tracks.append(py::make_tuple(track.parent, to_array<double>(std::vector{track.offset}, {3}),
                                 to_array<double>(std::move(track.shifts), {3}),
                                 to_array<float>(std::move(track.turns), {4})));
  }
  return tracks;
}

py::list curves_of(const std::vector<Array<float>>& tracks) {
  std::vector<std::span<const Quaternion>> turns;
  for (const auto& track : tracks) turns.push_back(rows<Quaternion>(track, "turns", {kAny, 4}));
  std::vector<CardanCurves> curves(turns.size());
  without_gil([&] {
    runtime::parallel_for(turns.size(), [&](auto i) { curves[i] = cardan_curves(turns[i]); });
  });
  py::list found;
  for (auto& [order, angles] : curves) {
    found.append(py::make_tuple(order, to_array<double>(std::move(angles), {3})));
  }
  return found;
}

}  // namespace

void bind_exports(py::module_& core) {
  auto module = core.def_submodule("exports", "Motions as other programs want them.");
  std::vector<std::pair<std::string_view, int>> bones;
  for (const BoneRule& rule : kBoneRules) bones.emplace_back(rule.name, rule.joint);
  module.attr("BONES") = bones;
  module.attr("COORDINATES") = kCoordinateNames;
  module.attr("WELL_BENT") = kWellBent;
  module.def("format_rows", &rows_as_text, "blocks"_a, "separator"_a, "missing"_a, "line_end"_a,
             "words"_a);
  module.def("animate", &tracks_of, "times"_a, "positions"_a, "extras"_a);
  module.def("cardan_curves", &curves_of, "turns"_a);
  module.def(
      "opensim_coordinates",
      [](const Array<double>& times, const Array<double>& positions) {
        const auto poses = poses_of(positions, times.size());
        const auto stamps = timestamps(times);
        return to_array<double>(without_gil([&] { return opensim_coordinates(stamps, poses); }),
                                {kCoordinateNames.size()});
      },
      "times"_a, "positions"_a);
}

}  // namespace limbwise::bindings
