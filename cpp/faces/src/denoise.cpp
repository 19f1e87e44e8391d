#include "faces/src/algebra.hpp"
#include "faces/src/quadrics.hpp"
#include "limbwise/face/cleanup.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::face {
namespace {

/// A quadric of two rings follows the noise a little, so its residual is this share of it.
constexpr float kResidualShare = 0.8f;
/// A residual beyond this many deviations is a crease or an edge, which must stay sharp.
constexpr float kMaxDeviations = 3;

}  // namespace

Vertex denoise(Mesh& mesh, const CleanOptions& options) {
  check_fields(options);
  const Neighbours neighbours(mesh);
  std::vector<Point> moves(mesh.vertices.size());
  fit_vertex_quadrics(mesh, neighbours, 2,
                      [&](int vertex, const Point& normal, const Quadric& quadric) {
                        moves[vertex] = quadric[kHeight] * normal;
                      });
  std::vector<float> steps, lengths, along[3];
  runtime::PeriodicCheckpoint checkpoints;
  for (int i = 0; i < std::ssize(moves); ++i) {
    checkpoints.step();
    if (!moves[i].allFinite()) continue;
    steps.push_back((mesh.vertices[neighbours.of(i).back()] - mesh.vertices[i]).norm());
    lengths.push_back(moves[i].norm());
    for (int axis = 0; axis < 3; ++axis) along[axis].push_back(std::abs(moves[i][axis]));
  }
  const auto deviation = [](std::vector<float>& sizes) {
    runtime::checkpoint();
    return kMedianToDeviation * quantile(sizes, 0.5) / kResidualShare;
  };
  const Vertex noise(deviation(along[0]), deviation(along[1]), deviation(along[2]));
  const double threshold = options.noise_threshold * quantile(steps, 0.5);
  const Vertex filtered = (noise.array() > threshold).cast<double>();
  const float longest = kMaxDeviations * deviation(lengths);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const float length = moves[i].norm();
    if (!(length > 0 && std::isfinite(length))) continue;
    const double share = std::min(1.f, square(longest / length));
    mesh.vertices[i] += share * filtered.cwiseProduct(moves[i].cast<double>());
  }
  return noise;
}

}  // namespace limbwise::face
