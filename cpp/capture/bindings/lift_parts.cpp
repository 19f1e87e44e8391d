// The stages of lifting one by one, for training, tests and benchmarks.
#include <pybind11/eigen.h>

#include "limbwise/lift/network.hpp"
#include "limbwise/lift/paper_chain.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::lift {

using namespace bindings;

namespace {

using body::kJoints;

auto network_features(const Array<float>& rays, const Array<float>& confidence, float pixel,
                      bool from_detector, bool causal) {
  const auto points = rows<ImagePoints>(rays, "rays", {kAny, kJoints, 2});
  const auto sure = rows<JointValues>(confidence, "confidence", {std::ssize(points), kJoints});
  std::vector<Features> features(points.size());
  std::vector<Eigen::Matrix<float, 3, 3, Eigen::RowMajor>> rotations(points.size());
  std::vector<float> sizes(points.size());
  FeatureStream stream(from_detector, causal);
  for (std::size_t t = 0; t < points.size(); ++t) {
    const VirtualCamera camera = stream.push({points[t], sure[t], pixel}, features[t].data());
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

}  // namespace

void bind_lift_parts(py::module_& module) {
  module.attr("FEATURES") = kFeatures;
  module.def("network_features", network_features);
  module.def("run_network", run_network, "network"_a, "features"_a, "streamed"_a = false);
  module.def("limb_depths", limb_depths);
  module.def("solve_torso", [](const Eigen::Matrix<double, 4, 3>& rays,
                               const Eigen::Matrix4d& distances, Eigen::Vector4d depths) {
    solve_torso(rays.transpose(), distances, depths);
    return depths;
  });
}

}  // namespace limbwise::lift
