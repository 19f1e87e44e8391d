// A face model is nearly all modes, in which mutations would be lost. So an input is a model
// without them, and gets the real ones.
#include <fstream>
#include <sstream>

#include "harness.hpp"
#include "limbwise/face/expression.hpp"

namespace {

constexpr int kPoints = 1000;

const face::FaceModel& real_model() {
  static const face::FaceModel model([] {
    std::ostringstream bytes;
    bytes << std::ifstream(FACE_MODEL, std::ios::binary).rdbuf();
    return bytes.str();
  }());
  return model;
}

std::string with_modes(std::string_view bytes) {
  static const std::vector<Eigen::half> modes(
      real_model().modes.begin(), real_model().modes.begin() + 3 * kPoints * face::kModes);
  std::string whole(bytes);
  if (const std::size_t at = whole.find("<modes>"); at != whole.npos) {
    whole.replace(at, 7, reinterpret_cast<const char*>(modes.data()), 2 * modes.size());
  }
  return whole;
}

}  // namespace

void read(std::string_view bytes) {
  const face::FaceModel model(with_modes(bytes));
  // Finding a head takes far longer than loading, so only some of the models that load do it.
  if (std::hash<std::string_view>()(bytes) % 32 != 0) return;
  std::vector<face::Vertex> scan;
  for (const face::Point& point : real_model().mean().points) scan.push_back(point.cast<double>());
  const face::Head head = face::find_head(model, face::make_mesh(scan, {}));
  for (const face::Vertex& place : head.landmarks()) expect(place.allFinite(), "no landmark");
  const auto features = face::angular_features(face::view_face(model, head, 0));
  const face::Vote vote = face::vote(model, {features, features, features}, head.weights);
  expect(all_finite(vote.together), "a probability is not finite");
}
