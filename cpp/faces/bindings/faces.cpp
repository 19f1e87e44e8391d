#include <pybind11/eigen.h>

#include "limbwise/face/analysis.hpp"
#include "support/bindings/options.hpp"

namespace limbwise::face {

using namespace bindings;

namespace {

std::span<const Vertex> vertices_in(const Array<double>& array, const char* name) {
  return rows<Vertex>(array, name, {kAny, 3});
}

/// A copy, as an array of shape (rows, *row_shape).
template <class T, class Rows>
py::array_t<T> copied(const Rows& values, Shape row_shape = {}) {
  return to_array<T>(std::vector(values.begin(), values.end()), std::move(row_shape));
}

py::tuple arrays_of(Mesh&& mesh) {
  return py::make_tuple(to_array<double>(std::move(mesh.vertices), {3}),
                        to_array<int>(std::move(mesh.triangles), {3}));
}

py::tuple arrays_of(Curvature&& bends) {
  return py::make_tuple(to_array<float>(std::move(bends.mean)),
                        to_array<float>(std::move(bends.gaussian)));
}

py::tuple arrays_of(const View& view) {
  const Shape image{kViewHeight, kViewWidth};
  return py::make_tuple(py::array_t<float>(image, view.depth.data()),
                        py::array_t<float>(image, view.curvature.data()),
                        py::array_t<int>(image, view.labels.data()),
                        copied<float>(view.landmarks, {3}));
}

/// `call(mesh)` on the checked mesh, without the GIL.
template <class Call>
auto with_mesh(const Array<double>& vertices, const Array<int>& triangles, Call call) {
  const auto points = vertices_in(vertices, "vertices");
  const auto corners = rows<Triangle>(triangles, "triangles", {kAny, 3});
  return without_gil([&] { return call(make_mesh(points, corners)); });
}

template <class Step>
auto cleaning(Step step) {
  return [step](const Array<double>& vertices, const Array<int>& triangles,
                const CleanOptions& options) {
    return arrays_of(with_mesh(vertices, triangles, [&](Mesh mesh) {
      step(mesh, options);
      return mesh;
    }));
  };
}

py::dict entries_of(Analysis&& result) {
  py::list views, votes;
  py::object expression = py::none();
  if (result.vote) {
    expression = py::str(result.vote->expression());
    for (const Probabilities& voter : result.vote->voters) votes.append(voter);
    votes.append(result.vote->together);
  }
  for (const View& view : result.views) views.append(arrays_of(view));
  return py::dict("cleaned"_a = arrays_of(std::move(result.cleaned)),
                  "curvature"_a = arrays_of(std::move(result.curvature)),
                  "spikes"_a = to_array<int>(std::move(result.spikes)), "noise"_a = result.noise,
                  "holes"_a = result.holes, "views"_a = views,
                  "features"_a = copied<float>(result.features, {kAngularFeatures}),
                  "votes"_a = votes, "expression"_a = expression,
                  "head"_a = std::move(result.head));
}

/// A head without its scanned surface, which only its own analysis needs.
py::tuple state_of(const Head& head) {
  return remade_from<Head>(head.pose.rotation, head.pose.scale, head.pose.shift, head.weights,
                           copied<float>(head.points, {3}), copied<bool>(head.seen),
                           std::pair(head.mirror_point, head.mirror_normal), head.deviation,
                           head.asymmetry, head.fit_cost);
}

Head head_from(const Eigen::Matrix3d& rotation, double scale, const Vertex& shift,
               const Weights& weights, const Array<float>& points, const Array<bool>& seen,
               const std::pair<Point, Point>& mirror, float deviation, float asymmetry,
               float fit_cost) {
  Head head;
  head.pose = {rotation, scale, shift}, head.weights = weights;
  head.points = copied_rows<Point>(points, "points", {kAny, 3});
  head.seen = copied_rows<char>(seen, "seen", {std::ssize(head.points)});
  std::tie(head.mirror_point, head.mirror_normal) = mirror;
  head.deviation = deviation, head.asymmetry = asymmetry, head.fit_cost = fit_cost;
  require(std::ssize(head.points) >= kLandmarks &&
              std::ranges::all_of(head.points, [](const Point& p) { return p.allFinite(); }) &&
              std::ranges::all_of(weights, [](float w) { return std::abs(w) < 1e3f; }) &&
              rotation.isUnitary(1e-3) && scale > 0 && std::isfinite(scale + shift.sum()),
          "the face's stored head is damaged");
  return head;
}

void bind_head(py::module_& module) {
  py::class_<Head>(module, "Head")
      .def(py::init(&head_from))
      .def("__reduce__", state_of)
      .def_property_readonly("rotation", [](const Head& head) { return head.pose.rotation; })
      .def_property_readonly("angles",
                             [](const Head& h) { return yaw_pitch_roll(h.pose.rotation); })
      .def_property_readonly("scale", [](const Head& head) { return head.pose.scale; })
      .def_property_readonly("landmarks",
                             [](const Head& head) { return copied<double>(head.landmarks(), {3}); })
      .def_property_readonly("symmetry_plane",
                             [](const Head& head) { return copied<double>(head.mirror(), {3}); })
      .def_property_readonly("seen", [](const Head& head) { return copied<bool>(head.seen); })
      .def_readonly("weights", &Head::weights)
      .def_readonly("deviation", &Head::deviation)
      .def_readonly("asymmetry", &Head::asymmetry);
}

void bind_field(py::module_& module) {
  py::class_<BSplineField>(module, "BSplineField")
      .def(py::init([](const Array<double>& places, const Array<double>& moves, double spacing) {
        const auto from = copied_rows<Vertex>(places, "places", {kAny, 3});
        const auto by = vertices_in(moves, "moves");
        return without_gil([&] { return BSplineField(from, by, spacing); });
      }))
      .def(py::init([](const Vertex& corner, double spacing, const Eigen::Array3i& counts,
                       const Eigen::Matrix3Xd& controls) {
        return BSplineField({corner, spacing, counts, controls});
      }))
      .def("__reduce__",
           [](const BSplineField& field) {
             const auto& [corner, spacing, counts, controls] = field.lattice();
             return remade_from<BSplineField>(corner, spacing, counts, controls);
           })
      .def("at", [](const BSplineField& field, const Array<double>& places) {
        const auto points = vertices_in(places, "places");
        return to_array<double>(without_gil([&] { return field.at(points); }), {3});
      });
  module.def("landmark_moves", [](const Head& neutral, const Head& other) {
    return to_array<double>(landmark_moves(neutral, other), {3});
  });
  module.def("deformation", &deformation, py::call_guard<ReleasedGil>());
}

}  // namespace

void bind_faces(py::module_ module) {
  module.attr("OPTIONS") = option_table<CleanOptions>();
  module.attr("EXPRESSIONS") = kExpressionNames;
  module.attr("VIEW_YAWS") = kViewYaws;
  module.attr("EDGE_PAIRS") = kEdgePairs;
  module.attr("CORNERS") = kCorners;
  module.attr("ANGULAR_FEATURES") = kAngularFeatures;
  module.attr("MODES") = kModes;
  module.attr("MOST_VERTICES") = kMaxVertices;
  py::class_<CleanOptions>(module, "CleanOptions").def(py::init(&options_from<CleanOptions>));
  py::class_<FaceModel>(module, "FaceModel")
      .def(py::init([](const py::bytes& content) {
        return without_gil([file = std::string_view(content)] { return FaceModel(file); });
      }))
      .def("shape",
           [](const FaceModel& model, const Weights& weights) {
             return to_array<float>(model.shape(weights, model.size()), {3});
           })
      .def_readonly("actions", &FaceModel::actions);
  bind_head(module);
  bind_field(module);
  module.def("remove_spikes", cleaning(remove_spikes));
  module.def("denoise", cleaning(denoise));
  module.def("fill_holes", cleaning(fill_holes));
  module.def("curvature",
             [](const Array<double>& vertices, const Array<int>& triangles, int rings) {
               return arrays_of(with_mesh(
                   vertices, triangles, [&](const Mesh& mesh) { return curvature(mesh, rings); }));
             });
  module.def("analyze",
             [](const FaceModel& model, const Array<double>& vertices, const Array<int>& triangles,
                const CleanOptions& options, const Head* neutral) {
               return entries_of(with_mesh(vertices, triangles, [&](Mesh mesh) {
                 return analyze(model, std::move(mesh), options, neutral);
               }));
             });
  module.def("pose_derivatives", [](std::array<float, 3> place, std::array<float, 3> direction) {
    std::array<float, kPoseTerms> row;
    pose_derivatives(Point(place.data()), Point(direction.data()), row.data());
    return row;
  });
  module.def("mirror_derivatives", [](std::array<float, 3> place, std::array<float, 3> direction) {
    return Vertex(mirror_derivatives(Point(place.data()), Point(direction.data())).cast<double>());
  });
  module.def("pose_step", [](std::array<double, kPoseTerms> step, std::array<float, 3> place) {
    return Vertex(pose_step(step.data())(Point(place.data())).cast<double>());
  });
}

}  // namespace limbwise::face
