#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/formats/keyframes.hpp"
#include "limbwise/formats/marker_geometry.hpp"
#include "limbwise/formats/number_lists.hpp"
#include "limbwise/formats/rig_rotations.hpp"

namespace limbwise::formats {

using namespace bindings;

namespace {

using Eigen::Vector3d;
using Places = std::vector<int>;

void bind_marker_geometry(py::module_& module) {
  py::class_<PointSample>(module, "PointSample")
      .def(py::init([](const Array<double>& points) {
        auto copy = copied_rows<Vector3d>(points, "points", {kAny, kAny, 3});
        return PointSample(std::move(copy), points.shape(0));
      }))
      .def("between",
           [](const PointSample& sample, const Places& first, const Places& second) {
             const auto [median, spread] = sample.between(first, second);
             return std::pair(median, spread);
           })
      .def("coverage",
           [](const PointSample& sample, const Places& group) { return sample.coverage(group); });
  module.def("carried_by", [](const Array<double>& cluster, const Vector3d& landmark,
                              const Array<double>& tracked) {
    const auto shape = rows<Vector3d>(cluster, "cluster", {kAny, 3});
    const auto seen = rows<Vector3d>(tracked, "tracked", {kAny, std::ssize(shape), 3});
    return to_array<double>(without_gil([&] { return carried_by(shape, landmark, seen); }), {3});
  });
}

using GivenTrack = std::tuple<Array<double>, Array<double>, int>;

KeyedScene scene_of(const Places& parents, const std::vector<std::array<GivenTrack, 3>>& tracks,
                    const Array<double>& times) {
  require(parents.size() == tracks.size(), "each node needs its tracks");
  std::vector<KeyedNode> nodes(parents.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    nodes[node].parent = parents[node];
    for (std::size_t i = 0; i < tracks[node].size(); ++i) {
      const auto& [keys, values, how] = tracks[node][i];
      nodes[node].tracks[i] = {timestamps(keys),
                               {values.data(), values.data() + values.size()},
                               static_cast<Interpolation>(how)};
    }
  }
  return {std::move(nodes), timestamps(times)};
}

auto posed(const KeyedScene& scene, std::span<const int> chosen, std::span<const int> oriented) {
  const py::ssize_t frames = scene.frames();
  py::array_t<double> points(Shape{frames, std::ssize(chosen), 3});
  py::array_t<double> axes(Shape{std::ssize(oriented), frames, 3, 3});
  double *points_out = points.mutable_data(), *axes_out = axes.mutable_data();
  without_gil([&] { scene.locate(chosen, points_out, oriented, axes_out); });
  return std::pair(points, axes);
}

void bind_keyframes(py::module_& module) {
  py::class_<KeyedScene>(module, "KeyedScene")
      .def(py::init(&scene_of))
      .def("locate", [](const KeyedScene& scene,
                        const Places& chosen) { return posed(scene, chosen, {}).first; })
      .def("articulate", [](const KeyedScene& scene, const std::array<int, body::kJoints>& joints) {
        std::vector<Node> rig(scene.nodes().size());
        for (std::size_t i = 0; i < rig.size(); ++i) rig[i].parent = scene.nodes()[i].parent;
        return posed(scene, joints, segment_nodes(rig, joints));
      });
}

/// (list, row, value), or (list, value) if they have no rows.
py::array_t<double> stacked(const NumberLists& lists, const std::vector<std::size_t>& numbers) {
  require(!numbers.empty(), "it shows no person");
  const auto first = lists.list(numbers[0]);
  std::vector<double> values;
  for (const std::size_t number : numbers) {
    const auto& list = lists.list(number);
    require(list.size == first.size && list.width == first.width,
            "its people differ in their number of keypoints");
  }
  values.reserve(numbers.size() * first.size);
  for (const std::size_t number : numbers) {
    const auto own = lists.values(lists.list(number));
    values.insert(values.end(), own.begin(), own.end());
  }
  const py::ssize_t count = numbers.size(), size = first.size, width = first.width;
  return to_array<double>(std::move(values))
      .reshape(width ? Shape{count, size / width, width} : Shape{count, size});
}

}  // namespace

void bind_points(py::module_& module) {
  bind_marker_geometry(module);
  bind_keyframes(module);
  // The lists of a small file take less time than letting other threads run would.
  py::class_<NumberLists>(module, "NumberLists")
      .def(py::init<std::vector<std::string>>())
      .def("extract",
           [](NumberLists& lists, const py::bytes& json) {
             const auto extract = [&, text = std::string_view(json)] {
               return lists.extract(text);
             };
             return py::bytes(py::len(json) < 1 << 16 ? extract() : without_gil(extract));
           })
      .def("stacked", &stacked);
}

}  // namespace limbwise::formats
