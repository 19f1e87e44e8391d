#include "limbwise/face/analysis.hpp"

#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

std::vector<Vertex> moves_between(const Head& neutral, const Head& other, std::size_t count) {
  std::vector<Vertex> moves;
  for (std::size_t i = 0; i < count; ++i) {
    const Vertex move = (other.points.at(i) - neutral.points[i]).cast<double>();
    moves.push_back(neutral.pose.scale * (neutral.pose.rotation * move));
  }
  return moves;
}

}  // namespace

Analysis analyze(const FaceModel& model, Mesh mesh, const CleanOptions& options,
                 const Head* neutral) {
  const Weights* person = neutral ? &neutral->weights : nullptr;
  Analysis result;
  result.spikes = remove_spikes(mesh, options);
  // The head is fitted to what was measured: a filled hole must not pass for seen skin.
  result.head = find_head(model, mesh, person);
  result.noise = denoise(mesh, options);
  result.holes = fill_holes(mesh, options);
  result.curvature = curvature(mesh);
  result.cleaned = std::move(mesh);
  runtime::parallel_for(kViews, [&](std::size_t i) {
    result.views[i] = view_face(model, result.head, kViewYaws[i]);
    result.features[i] = angular_features(result.views[i]);
  });
  if (result.head.shows_expression()) {
    result.vote = vote(model, result.features, result.head.weights, person);
  }
  return result;
}

BSplineField deformation(const Head& neutral, const Head& other) {
  constexpr double kSpacing = 10;  // millimetres
  std::vector<Vertex> places;
  for (const Point& point : neutral.points) places.push_back(neutral.pose(point.cast<double>()));
  return {places, moves_between(neutral, other, places.size()), kSpacing * neutral.pose.scale};
}

std::vector<Vertex> landmark_moves(const Head& neutral, const Head& other) {
  return moves_between(neutral, other, kLandmarks);
}

}  // namespace limbwise::face
