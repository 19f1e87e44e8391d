#include "body/bindings/motion_view.hpp"

#include <pybind11/eigen.h>

#include <Eigen/Geometry>

#include "limbwise/body/centre_of_mass.hpp"
#include "limbwise/body/foot_slopes.hpp"
#include "limbwise/body/segment_angle_margins.hpp"

namespace limbwise::bindings {

HeldMotion::HeldMotion(const Array<double>& times, Array<double> positions, Named landmarks,
                       Named rotations, std::optional<Array<bool>> contacts)
    : times_(timestamps(times)),
      positions_(std::move(positions)),
      landmarks_(std::move(landmarks)),
      rotations_(std::move(rotations)),
      contacts_(std::move(contacts)),
      view_{times_, poses_of(positions_, times.size())} {
  using namespace body;
  const py::ssize_t count = times.size();
  for (std::size_t i = 0; i < kLandmarkNames.size(); ++i) {
    if (const auto found = landmarks_.find(kLandmarkNames[i]); found != landmarks_.end()) {
      view_.landmarks[i] = rows<Eigen::Vector3d>(found->second, "a landmark", {count, 3});
    }
  }
  for (int s = 0; s < kSegmentCount; ++s) {
    if (const auto found = rotations_.find(kSegments[s].name); found != rotations_.end()) {
      view_.rotations[s] = rows<Rotation>(found->second, "a rotation", {count, 3, 3});
    }
  }
  if (contacts_) view_.contacts = rows<FootContacts>(*contacts_, "contacts", {count, 4});
}

}  // namespace limbwise::bindings

namespace limbwise::body {

using namespace bindings;

namespace {

constexpr py::ssize_t kAngleCount = kClinicalNames.size() + kSegmentAngleNames.size();

std::vector<MotionAngles> margins_of(const MotionView& motion, std::span<const LinkSpreads> spreads,
                                     const Eigen::Vector3d& camera) {
  std::vector<ClinicalAngles> clinical(spreads.size());
  angle_margins(motion.poses, spreads, camera, clinical);
  std::vector<MotionAngles> all = motion_angles(motion, {NAN, NAN});
  for (std::size_t t = 0; t < all.size(); ++t) {
    all[t] = {clinical[t],
              segment_angle_margins(all[t].segment, motion.poses[t], spreads[t], camera)};
  }
  return all;
}

void bind_names(py::module_& module) {
  std::vector<std::string_view> segments;
  for (const Segment& segment : kSegments) segments.push_back(segment.name);
  module.attr("SEGMENTS") = segments;
  module.attr("ANGLES") = kClinicalNames;
  module.attr("SEGMENT_ANGLES") = kSegmentAngleNames;
  module.attr("USUAL_FOOT_SLOPE") = kUsualFootSlope;
  std::vector<std::vector<std::string_view>> joints(kAngleCount);
  for (int i = 0; i < kAngleCount; ++i) {
    const int past = i - std::ssize(kClinicalNames);
    for (const int joint : past < 0 ? joints_of_angle(i) : joints_of_segment_angle(past)) {
      joints[i].push_back(kJointNames[joint]);
    }
  }
  module.attr("ANGLE_JOINTS") = joints;
}

}  // namespace

void bind_motion_view(py::module_& module) {
  bind_names(module);
  module.def("are_rotations", [](const Array<double>& matrices) {
    return std::ranges::none_of(rows<Rotation>(matrices, "rotations", {kAny, 3, 3}), [](auto& m) {
      const double skew = (m.transpose() * m - Eigen::Matrix3d::Identity()).squaredNorm();
      return !m.hasNaN() && !(skew < 1e-3 && m.col(0).cross(m.col(1)).dot(m.col(2)) > 0);
    });
  });
  py::class_<HeldMotion>(module, "MotionView")
      .def(py::init<const Array<double>&, Array<double>, HeldMotion::Named, HeldMotion::Named,
                    std::optional<Array<bool>>>())
      .def("frames",
           [](const HeldMotion& motion) {
             auto frames = without_gil([&] { return motion_frames(motion.view()); });
             return to_array<double>(std::move(frames), {kSegmentCount, 3, 3})
                 .attr("swapaxes")(2, 3);
           })
      .def("torso_frames",
           [](const HeldMotion& motion) {
             std::vector<Rotation> frames;
             for (const Pose& pose : motion.view().poses) frames.emplace_back(torso_frame(pose));
             return to_array<double>(std::move(frames), {3, 3});
           })
      .def("centres_of_mass",
           [](const HeldMotion& motion, double most_missing) {
             std::vector<Eigen::Vector3d> centres;
             for (const Pose& pose : motion.view().poses) {
               centres.push_back(centre_of_mass(pose, most_missing));
             }
             return to_array<double>(std::move(centres), {3});
           })
      .def("foot_slopes", [](const HeldMotion& motion) { return find_foot_slopes(motion.view()); })
      .def("angles",
           [](const HeldMotion& motion, const FootSlopes& slopes) {
             auto angles = without_gil([&] { return motion_angles(motion.view(), slopes); });
             return to_array<double>(std::move(angles), {kAngleCount});
           })
      .def("angle_margins", [](const HeldMotion& motion, const Array<double>& link_spreads,
                               const Eigen::Vector3d& camera) {
        const bindings::Shape shape = {std::ssize(motion.view().poses), kLinkCount, 2};
        const auto spreads = rows<LinkSpreads>(link_spreads, "link_spreads", shape);
        auto margins = without_gil([&] { return margins_of(motion.view(), spreads, camera); });
        return to_array<double>(std::move(margins), {kAngleCount});
      });
}

}  // namespace limbwise::body
