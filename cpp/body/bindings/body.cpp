#include <pybind11/eigen.h>

#include "body/bindings/poses.hpp"
#include "limbwise/body/angle_margins.hpp"
#include "limbwise/body/timeline.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {
namespace {

template <class Measure>
auto each_pose(const Array<double>& positions, Measure measure) {
  const auto poses = poses_of(positions);
  std::vector<decltype(measure(poses[0]))> values(poses.size());
  without_gil([&] {
    for (std::size_t t = 0; t < poses.size(); ++t) {
      if (t % 4096 == 4095) runtime::checkpoint();
      values[t] = measure(poses[t]);
    }
  });
  return values;
}

}  // namespace

void bind_body(py::module_& module) {
  std::vector<std::array<int, 4>> links;
  for (const auto& link : body::kLinks)
    links.push_back({link.from.a, link.from.b, link.to.a, link.to.b});
  module.attr("JOINTS") = body::kJointNames;
  module.attr("LINKS") = links;
  module.attr("ANGLES") = body::kClinicalNames;
  std::vector<std::vector<std::string_view>> angle_joints(body::kClinicalNames.size());
  for (int i = 0; i < std::ssize(angle_joints); ++i) {
    for (int joint : body::joints_of_angle(i)) angle_joints[i].push_back(body::kJointNames[joint]);
  }
  module.attr("ANGLE_JOINTS") = angle_joints;

  module.def(
      "check_times",
      [](const Array<double>& times) { body::check_times(rows<double>(times, "times", {kAny})); },
      "times"_a);
  module.def(
      "stature",
      [](const Array<double>& positions) {
        return to_array<double>(each_pose(positions, body::stature));
      },
      "positions"_a);
  module.def(
      "limb_angles",
      [](const Array<double>& positions) {
        return to_array<double>(each_pose(positions, body::limb_angles), {8});
      },
      "positions"_a);
  module.def(
      "clinical_angles",
      [](const Array<double>& positions) {
        body::Goniometer goniometer;
        const auto measure = [&](const body::Pose& pose) {
          return goniometer.measure(body::links_of(pose));
        };
        return to_array<double>(each_pose(positions, measure), {body::kClinicalNames.size()});
      },
      "positions"_a);
  module.def(
      "angle_margins",
      [](const Array<double>& positions, const Array<double>& link_spreads,
         const Eigen::Vector3d& camera) {
        const auto poses = poses_of(positions);
        const auto spreads = rows<body::LinkSpreads>(link_spreads, "link_spreads",
                                                     {std::ssize(poses), body::kLinkCount, 2});
        std::vector<body::ClinicalAngles> margins(poses.size());
        without_gil([&] { body::angle_margins(poses, spreads, camera, margins); });
        return to_array<double>(std::move(margins), {body::kClinicalNames.size()});
      },
      "positions"_a, "link_spreads"_a, "camera"_a);
}

}  // namespace limbwise::bindings
