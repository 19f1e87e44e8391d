// The solver and its body on their own, for tests and benchmarks.
#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/body/forward_kinematics.hpp"
#include "limbwise/lift/support.hpp"

namespace limbwise::lift {

using namespace bindings;

namespace {

using body::kJoints;
using Singles = Array<float>;

/// The segments' bones, the hips' width, and the trunk's length and width.
using Lengths = Eigen::Array<double, body::kSegmentCount + 3, 1>;
/// Up, and in each frame the anchors and the floor's height.
using FloorArrays = std::tuple<Eigen::Vector3d, Singles, Singles>;

template <class Record, class Field>
void fill(std::vector<Record>& records, Field Record::* field, const Singles& array,
          const char* name, Shape shape) {
  shape.insert(shape.begin(), records.size());
  const auto values = rows<Field>(array, name, shape);
  for (std::size_t t = 0; t < records.size(); ++t) records[t].*field = values[t];
}

auto solve(const Array<double>& time_array, const Singles& joints, const Singles& ray_spread,
           const Singles& link_spread, const Singles& velocity, const Singles& contact,
           const Lengths& lengths, int iterations, const std::optional<FloorArrays>& floor) {
  const auto times = timestamps(time_array);
  body::check_times(times);
  require(iterations >= 0 && iterations <= 100, "iterations must be from 0 to 100");
  std::vector<Estimate> estimates(times.size());
  fill(estimates, &Estimate::joints, joints, "joints", {kJoints, 3});
  fill(estimates, &Estimate::ray_spread, ray_spread, "ray_spread", {kJoints});
  fill(estimates, &Estimate::link_spread, link_spread, "link_spread", {body::kLinkCount});
  fill(estimates, &Estimate::velocity, velocity, "velocity", {3});
  fill(estimates, &Estimate::contact, contact, "contact", {kFootJoints});
  const auto links = lengths.tail<3>();
  Problem problem{
      times, estimates, {{lengths.head<body::kSegmentCount>(), links[0]}, links[1], links[2]}};

  std::vector<Support> support(floor ? times.size() : 0);
  for (Support& frame : support) frame.known = ~0u;
  if (floor) {
    fill(support, &Support::anchors, std::get<1>(*floor), "anchors", {kFootJoints, 3});
    fill(support, &Support::floor, std::get<2>(*floor), "the floor's heights", {});
    problem.support = support, problem.up = std::get<0>(*floor);
  }
  std::vector<body::Pose> poses(times.size());
  const Summary summary = without_gil([&] {
    std::ranges::transform(estimates, poses.begin(), &Estimate::pose);
    return solve_run(problem, iterations, poses);
  });
  return std::tuple(to_array<double>(std::move(poses), {kJoints, 3}), summary);
}

}  // namespace

void bind_solver(py::module_& module) {
  py::class_<Summary>(module, "SolverSummary")
      .def_property_readonly("stop",
                             [](const Summary& summary) {
                               return std::array{"converged", "iteration limit",
                                                 "numerical failure"}[int(summary.stop)];
                             })
      .def_readonly("iterations", &Summary::iterations)
      .def_readonly("initial_cost", &Summary::initial_cost)
      .def_readonly("last_cost", &Summary::last_cost)
      .def_readonly("last_move", &Summary::last_move);
  module.def("solve_body", solve, "times"_a, "joints"_a, "ray_spread"_a, "link_spread"_a,
             "velocity"_a, "contact"_a, "lengths"_a, "iterations"_a, "floor"_a = py::none());

  // The model's tables, which the reference shares.
  py::list segments, limits;
  for (const auto& segment : body::kSegments) {
    segments.append(py::make_tuple(segment.parent, segment.start.a, segment.end, segment.bone));
  }
  for (const auto& limit : body::joint_limits()) {
    limits.append(py::make_tuple(
        limit.segment, std::array{limit.axis.x(), limit.axis.y(), limit.axis.z()}, limit.cosine));
  }
  module.attr("SEGMENTS") = segments, module.attr("JOINT_LIMITS") = limits;
  module.attr("CLEARANCES") = kClearances;
}

}  // namespace limbwise::lift
