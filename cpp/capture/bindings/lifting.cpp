// Lifting a clip from one view or several.
#include <pybind11/eigen.h>

#include <deque>

#include "limbwise/lift/views.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::lift {

using namespace bindings;

namespace {

using Doubles = Array<double>;

/// The core's view of a person's arrays. It holds copies of those whose order it relies on.
class HeldKeypoints {
 public:
  HeldKeypoints(const KeypointMap& map, const Doubles& times, const Doubles& xy,
                const std::optional<Doubles>& confidence, const std::optional<Doubles>& camera_path,
                const Doubles& cuts)
      : times_(timestamps(times)), cuts_(copied_rows<double>(cuts, "cuts", {kAny})) {
    const py::ssize_t frames = times.size(), count = map.size();
    keypoints = {times_, rows<double>(xy, "xy", {frames, count, 2}), {}, {}, cuts_};
    if (confidence) keypoints.confidence = rows<double>(*confidence, "confidence", {frames, count});
    if (camera_path) {
      keypoints.camera_path = rows<BackgroundMove>(*camera_path, "camera_path", {frames, 4});
    }
  }
  HeldKeypoints(const HeldKeypoints&) = delete;

  Keypoints keypoints;

 private:
  std::vector<double> times_, cuts_;
};

/// Of a `Result` or a `PlacedView`.
py::dict camera_of(auto& placed) {
  return py::dict("rotation"_a = placed.placement.rotation,
                  "translation"_a = placed.placement.translation, "lens"_a = placed.lens,
                  "focal_spread"_a = placed.focal_spread,
                  "viewpoints"_a = to_array<double>(std::move(placed.viewpoints), {13}));
}

py::dict motion_of(Result& result) {
  return py::dict(
      "positions"_a = to_array<double>(std::move(result.poses), {body::kJoints, 3}),
      "status"_a = to_array<std::uint8_t>(std::move(result.statuses), {body::kJoints}),
      "margins"_a = to_array<double>(std::move(result.margins), {body::kJoints}),
      "link_spreads"_a = to_array<double>(std::move(result.link_spreads), {body::kLinkCount, 2}),
      "contacts"_a = to_array<bool>(std::move(result.contacts), {kFootJoints}),
      "solver"_a = result.solver, "repaired_frames"_a = result.repaired_frames,
      **camera_of(result));
}

py::dict lift_one(const Network& network, const KeypointMap& map, const Doubles& times,
                  const Doubles& xy, const std::optional<Doubles>& confidence,
                  const Options& options, const std::optional<Doubles>& camera_path,
                  const Doubles& cuts) {
  const HeldKeypoints held(map, times, xy, confidence, camera_path, cuts);
  Result result = without_gil([&] { return lift::lift(network, map, held.keypoints, options); });
  return motion_of(result);
}

/// The arguments of `lift_one` after the network.
using PersonArrays = std::tuple<KeypointMap, Doubles, Doubles, std::optional<Doubles>, Options,
                                std::optional<Doubles>, Doubles>;
/// A view's name, people, offset, and its calibration's rotation and translation.
using ViewArrays = std::tuple<std::string, std::vector<PersonArrays>, std::optional<double>,
                              std::optional<std::pair<Eigen::Matrix3d, Eigen::Vector3d>>>;

py::tuple lift_several(const Network& network, const std::vector<ViewArrays>& views) {
  std::deque<HeldKeypoints> held;
  std::vector<Recording> recordings;
  for (const auto& [name, people, offset, pose] : views) {
    Recording& recording = recordings.emplace_back(name, std::vector<Filmed>{}, offset);
    if (pose) recording.pose = {pose->first, pose->second};
    for (const auto& [map, times, xy, confidence, options, path, cuts] : people) {
      held.emplace_back(map, times, xy, confidence, path, cuts);
      recording.people.push_back({map, held.back().keypoints, options});
    }
  }
  ViewsResult result = without_gil([&] { return lift_views(network, recordings); });
  py::list placed;
  for (PlacedView& view : result.views) {
    const py::dict fields(
        "standing"_a = std::array{"joined", "too close", "moved", "unsteady"}[int(view.standing)],
        "person"_a = view.person, "offset"_a = view.offset, "drift"_a = view.drift,
        "start"_a = view.start, "end"_a = view.end, "angle"_a = view.angle);
    placed.append(py::make_tuple(
        view.standing == Standing::kUnsteady ? py::object(py::none()) : camera_of(view), fields));
  }
  return py::make_tuple(motion_of(result), placed, result.measured_height);
}

}  // namespace

void bind_lifting(py::module_& module) {
  module.attr("MAX_VIEWS") = kMaxViews;
  module.def("lift", lift_one, "network"_a, "map"_a, "times"_a, "xy"_a, "confidence"_a, "options"_a,
             "camera_path"_a = py::none(), "cuts"_a = py::tuple());
  module.def("lift_views", lift_several);
}

}  // namespace limbwise::lift
