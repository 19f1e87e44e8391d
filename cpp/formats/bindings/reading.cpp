#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/formats/amc.hpp"
#include "limbwise/formats/bvh.hpp"
#include "limbwise/formats/centres.hpp"
#include "limbwise/formats/marker_geometry.hpp"
#include "limbwise/formats/rig_rotations.hpp"
#include "limbwise/formats/table.hpp"
#include "limbwise/formats/world_transform.hpp"

namespace limbwise::formats {

using namespace bindings;

namespace {

using Eigen::Vector3d;
using std::optional;

py::str text_of(const std::string& bytes) {
  return py::reinterpret_steal<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), bytes.size(), "replace"));
}

py::array_t<double> points_for(py::ssize_t frames, py::ssize_t nodes) {
  return py::array_t<double>(Shape{frames, nodes, 3});
}

py::array_t<double> axes_for(py::ssize_t frames, py::ssize_t nodes) {
  return py::array_t<double>(Shape{nodes, frames, 3, 3});
}

using JointNodes = std::array<int, body::kJoints>;

/// An array that a call changes in place.
using Changed = py::array_t<double, py::array::c_style>;

template <class Row>
std::span<Row> changed_rows(Changed& array) {
  require(array.nbytes() % sizeof(Row) == 0 &&
              reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Row) == 0,
          "the array must hold whole, aligned rows");
  return {reinterpret_cast<Row*>(array.mutable_data()), array.nbytes() / sizeof(Row)};
}

void bind_rigs(py::module_& module) {
  py::class_<Bvh>(module, "Bvh")
      .def(py::init([](const py::bytes& text) {
             return without_gil([view = std::string_view(text)] { return Bvh(view); });
           }),
           py::keep_alive<1, 2>())
      .def_property_readonly("names",
                             [](const Bvh& bvh) {
                               py::list names;
                               for (const Node& node : bvh.rig()) names.append(text_of(node.name));
                               return names;
                             })
      .def_property_readonly("frames", [](const Bvh& bvh) { return bvh.frames(); })
      .def_property_readonly("frame_time", [](const Bvh& bvh) { return bvh.frame_time(); })
      .def_property_readonly("rests_along_z", [](const Bvh& bvh) { return bvh.rests_along_z(); })
      .def("locate",
           [](const Bvh& bvh, const std::vector<int>& chosen) {
             auto points = points_for(bvh.frames(), chosen.size());
             without_gil([&, out = points.mutable_data()] { bvh.locate(chosen, out); });
             return points;
           })
      .def("articulate", [](const Bvh& bvh, const JointNodes& joints) {
        const auto oriented = segment_nodes(bvh.rig(), joints);
        auto points = points_for(bvh.frames(), joints.size());
        auto axes = axes_for(bvh.frames(), oriented.size());
        double *points_out = points.mutable_data(), *axes_out = axes.mutable_data();
        without_gil([&] { bvh.locate(joints, points_out, oriented, axes_out); });
        return std::pair(points, axes);
      });

  py::class_<Node>(module, "Node")
      .def(py::init([](int parent, const Vector3d& offset, const Eigen::Matrix3d& rest,
                       const std::vector<std::tuple<int, int, bool>>& channels) {
        Node node{{}, parent, offset, rest, {}};
        for (auto [column, axis, turns] : channels) node.channels.push_back({column, axis, turns});
        return node;
      }));
  py::class_<Kinematics>(module, "Kinematics")
      .def(py::init<const std::vector<Node>&, const std::vector<int>&>())
      .def_property_readonly("columns", [](const Kinematics& self) { return self.columns(); })
      .def("pose", [](const Kinematics& kinematics, const Array<double>& values) {
        const auto given = rows<double>(values, "values", {kAny, std::ssize(kinematics.columns())});
        const py::ssize_t frames = values.shape(0);
        auto points = points_for(frames, kinematics.chosen_count());
        without_gil(
            [&, out = points.mutable_data()] { kinematics.pose(given.data(), frames, out); });
        return points;
      });
  module.def("articulate", [](const std::vector<Node>& rig, const JointNodes& joints,
                              const Array<double>& table) {
    const auto oriented = segment_nodes(rig, joints);
    const Kinematics kinematics(rig, joints, oriented);
    rows<double>(table, "values", {kAny, kAny});
    const py::ssize_t frames = table.shape(0);
    const Array<double> values = table.attr("take")(kinematics.columns(), 1);
    auto points = points_for(frames, joints.size()), axes = axes_for(frames, oriented.size());
    double *points_out = points.mutable_data(), *axes_out = axes.mutable_data();
    without_gil([&] { kinematics.pose(values.data(), frames, points_out, axes_out, frames); });
    return std::pair(points, axes);
  });
}

void bind_rows(py::module_& module) {
  module.def("read_amc",
             [](const py::bytes& content, const std::vector<std::pair<std::string, int>>& bones) {
               const std::string_view text(content);
               auto frames = without_gil([&] { return read_amc(text, bones); });
               return std::pair(to_array<double>(std::move(frames.numbers)),
                                to_array<double>(std::move(frames.values)));
             });

  py::enum_<CellKind>(module, "CellKind")
      .value("SKIPPED", CellKind::kSkipped)
      .value("NUMBER", CellKind::kNumber)
      .value("WORD", CellKind::kWord);
  module.def("read_table", [](const py::bytes& content, int skipped, char separator,
                              const std::vector<CellKind>& kinds) {
    const std::string_view text(content);
    auto table = without_gil([&] { return read_table(text, skipped, separator, kinds); });
    py::list words;
    for (const auto& word : table.words) words.append(text_of(word));
    return py::make_tuple(to_array<double>(std::move(table.values)), words,
                          to_array<int>(std::move(table.lines)),
                          to_array<int>(std::move(table.widths)));
  });
}

void bind_world_transform(py::module_& module) {
  py::class_<WorldTransform>(module, "WorldTransform")
      .def(py::init([](const Array<double>& positions, optional<double> unit, optional<Vector3d> up,
                       optional<double> stated_unit, optional<Vector3d> likely_up,
                       optional<double> height) {
        return find_world_transform(poses_of(positions),
                                    {unit, up, stated_unit, likely_up, height});
      }))
      .def_readonly("assumed_height", &WorldTransform::assumed_height)
      .def_property_readonly("unit",
                             [](const WorldTransform& self) { return self.matrix.row(0).norm(); })
      .def(
          "rig_rotations",
          [](const WorldTransform& transform, const Array<double>& positions, Changed node_axes) {
            const auto poses = poses_of(positions);
            const auto all = changed_rows<body::Rotation>(node_axes);
            const std::size_t frames = all.size() / kRigSegments.size(), kept = poses.size();
            require(node_axes.ndim() == 4 && frames >= kept, "each pose needs its axes");
            NodeAxes axes;
            for (std::size_t i = 0; i < axes.size(); ++i) {
              axes[i] = all.subspan(i * frames, frames).last(kept);
            }
            const auto related =
                without_gil([&] { return to_segment_rotations(poses, axes, transform.matrix); });
            py::dict named;
            for (std::size_t i = 0; i < axes.size(); ++i) {
              if (!related[i]) continue;
              named[py::str(body::kSegments[kRigSegments[i]].name)] =
                  py::array_t<double>(Shape{std::ssize(poses), 3, 3},
                                      reinterpret_cast<double*>(axes[i].data()), node_axes);
            }
            return named;
          },
          "positions"_a, "axes"_a.noconvert())
      .def(
          "apply",
          [](const WorldTransform& transform, Changed points) {
            require(points.size() % 3 == 0, "points must be triples");
            const auto values = changed_rows<double>(points);
            without_gil([&] { transform.apply(values); });
          },
          "points"_a.noconvert());
  module.def(
      "move_to_centres",
      [](Changed positions, const Array<double>& pelvis, const JointMask& beside) {
        const auto markers = rows<PelvisMarkers>(pelvis, "pelvis", {kAny, 3, 3});
        const auto poses = changed_rows<body::Pose>(positions);
        without_gil([&] { move_to_centres(poses, markers, beside); });
      },
      "positions"_a.noconvert(), "pelvis"_a, "beside"_a);
  module.def(
      "drop_stretched",
      [](Changed positions) {
        const auto poses = changed_rows<body::Pose>(positions);
        without_gil([&] { drop_stretched(poses); });
      },
      "positions"_a.noconvert());
  module.def("has_crown",
             [](const Array<double>& positions) { return has_crown(poses_of(positions)); });
  module.def("rest_frames", [](const Array<double>& positions, double step) {
    return rest_frames(poses_of(positions), step);
  });
}

}  // namespace

void bind_writing(py::module_& module);
void bind_retargeting(py::module_& module);
void bind_points(py::module_& module);

void bind_formats(py::module_ module) {
  bind_writing(module);
  bind_retargeting(module);
  bind_rigs(module);
  bind_rows(module);
  bind_points(module);
  bind_world_transform(module);
}

}  // namespace limbwise::formats
