#include "limbwise/lift/keypoint_map.hpp"

#include <algorithm>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

constexpr double kWidestRay = 6;  // Tangent of 80 degrees; no rectilinear lens sees further out.

}  // namespace

std::vector<std::string> known_keypoints() {
  std::vector<std::string> names(body::kJointNames.begin(), body::kJointNames.end());
  names.insert(names.end(), {"pelvis", "nose", "upper_neck", "mouth_left", "mouth_right"});
  for (const char* part : {"eye", "eye_inner", "eye_outer", "ear", "thumb", "index", "pinky",
                           "heel", "big_toe", "small_toe", "foot_index"}) {
    for (const char* side : {"left_", "right_"}) names.push_back(std::string(side) + part);
  }
  return names;
}

KeypointMap::KeypointMap(std::span<const std::string> names) : size_(names.size()) {
  const auto known = known_keypoints();
  for (const auto& name : names) {
    const auto found = std::ranges::find(known, name);
    if (found == known.end()) {
      std::string message = "unknown keypoint '" + name + "'; the known ones are";
      for (const auto& other : known) message += " " + other;
      throw InputError(message);
    }
    if (std::ranges::count(names, name) > 1)
      throw InputError("keypoint '" + name + "' is repeated");
    has_landmarks_ |= found - known.begin() > body::kJoints;
  }

  const auto add = [&](int joint, const std::string& a, const std::string& b) {
    const int first = std::ranges::find(names, a) - names.begin();
    const int second = std::ranges::find(names, b) - names.begin();
    if (std::max(first, second) < std::ssize(names)) sources_.push_back({joint, first, second});
  };
  for (int j = 0; j < body::kJoints; ++j) add(j, known[j], known[j]);
  for (const int toe : {body::kLeftToe, body::kRightToe}) {
    const std::string side = toe == body::kLeftToe ? "left_" : "right_";
    add(toe, side + "big_toe", side + "small_toe");
    add(toe, side + "big_toe", side + "big_toe");
    add(toe, side + "foot_index", side + "foot_index");
  }
  add(body::kHead, "left_ear", "right_ear");
  for (const char* point : {"left_ear", "right_ear", "nose"}) add(body::kHead, point, point);
}

Observation KeypointMap::rays(const double* xy, const double* confidence,
                              const body::Lens& lens) const {
  Observation frame;
  frame.pixel = 1 / lens.focal.x();
  for (const auto [joint, a, b] : sources_) {
    if (frame.seen(joint)) continue;
    if (confidence && !(confidence[a] > 0 && confidence[b] > 0)) continue;
    const Eigen::Vector2d ray =
        lens.ray(0.5 * (Eigen::Vector2d::Map(xy + 2 * a) + Eigen::Vector2d::Map(xy + 2 * b)));
    if (!(ray.norm() < kWidestRay)) continue;
    frame.xy.col(joint) = ray.cast<float>();
    frame.confidence[joint] = confidence ? std::min({confidence[a], confidence[b], 1.0}) : 1;
  }
  return frame;
}

}  // namespace limbwise::lift
