// The stages of lifting one by one, for training, tests and benchmarks.
#include <pybind11/eigen.h>

#include "limbwise/lift/bone_solver.hpp"
#include "limbwise/lift/paper_chain.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

using namespace lift;
using body::kJoints;

auto network_features(const Array<float>& rays, const Array<float>& confidence, bool from_detector,
                      bool causal) {
  const auto points = rows<ImagePoints>(rays, "rays", {kAny, kJoints, 2});
  const auto sure = rows<JointValues>(confidence, "confidence", {std::ssize(points), kJoints});
  std::vector<Features> features(points.size());
  std::vector<Eigen::Matrix<float, 3, 3, Eigen::RowMajor>> rotations(points.size());
  std::vector<float> sizes(points.size());
  FeatureStream stream(from_detector, causal);
  for (std::size_t t = 0; t < points.size(); ++t) {
    const VirtualCamera camera = stream.push({points[t], sure[t]}, features[t].data());
    rotations[t] = camera.rotation;
    sizes[t] = camera.size;
  }
  return std::tuple(to_array<float>(std::move(features), {kFeatures}),
                    to_array<float>(std::move(rotations), {3, 3}),
                    to_array<float>(std::move(sizes)));
}

auto run_network(const Network& network, const Array<float>& features, bool streamed) {
  const auto ticks = rows<Features>(features, "features", {kAny, kFeatures});
  std::vector<NetworkOutput> outputs(ticks.size());
  if (streamed) {
    NetworkStream stream(network);
    std::ranges::transform(ticks, outputs.begin(),
                           [&](auto& tick) { return stream.push({Features{}, tick}).back(); });
  } else {
    network.run(ticks, outputs);
  }
  return to_array<float>(std::move(outputs), {sizeof(NetworkOutput) / sizeof(float)});
}

auto solve(const Array<double>& time_array, const Array<float>& joints,
           const Array<float>& ray_spread, const Array<float>& link_spread,
           const Array<float>& velocity, const Array<float>& contact,
           const body::LinkLengths& lengths, int iterations, bool from_detector) {
  const auto times = timestamps(time_array);
  body::check_times(times);
  require(iterations >= 0 && iterations <= 100, "iterations must be from 0 to 100");
  std::vector<Estimate> estimates(times.size());
  const auto fill = [&]<class Field>(Field Estimate::* field, const Array<float>& array,
                                     const char* name, Shape shape) {
    shape.insert(shape.begin(), times.size());
    const auto values = rows<Field>(array, name, shape);
    for (std::size_t t = 0; t < times.size(); ++t) estimates[t].*field = values[t];
  };
  fill(&Estimate::joints, joints, "joints", {kJoints, 3});
  fill(&Estimate::ray_spread, ray_spread, "ray_spread", {kJoints});
  fill(&Estimate::link_spread, link_spread, "link_spread", {body::kLinkCount});
  fill(&Estimate::velocity, velocity, "velocity", {3});
  fill(&Estimate::contact, contact, "contact", {kFootJoints});
  std::vector<body::Pose> poses(times.size());
  const double cost = without_gil(
      [&] { return solve_run(times, estimates, from_detector, lengths, iterations, poses); });
  return std::tuple(to_array<double>(std::move(poses), {kJoints, 3}), cost);
}

}  // namespace

void bind_lift_parts(py::module_& module) {
  module.attr("FEATURES") = kFeatures;
  module.def("network_features", network_features);
  module.def("run_network", run_network, "network"_a, "features"_a, "streamed"_a = false);
  module.def("solve_depths", solve, "times"_a, "joints"_a, "ray_spread"_a, "link_spread"_a,
             "velocity"_a, "contact"_a, "lengths"_a, "iterations"_a, "from_detector"_a = false);
  module.def("limb_depths", limb_depths);
  module.def("solve_torso", [](const Eigen::Matrix<double, 4, 3>& rays,
                               const Eigen::Matrix4d& distances, Eigen::Vector4d depths) {
    solve_torso(rays.transpose(), distances, depths);
    return depths;
  });
}

}  // namespace limbwise::bindings
