#include "faces/src/algebra.hpp"
#include "faces/src/neighbours.hpp"
#include "limbwise/face/cleanup.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::face {
namespace {

/// Spikes that touch hide each other until the higher has gone.
constexpr int kPasses = 3;
/// At a boundary the neighbours lie to one side, so an offset along their plane must be far larger.
constexpr float kSidewaysAllowance = 2.5f;
/// Where vertices lie closer than the noise, steepness alone would make spikes of them all.
constexpr float kMinDeviations = 4;
constexpr float kIsolated = 2.5f;

struct SpikeScore {
  Point to_neighbours = Point::Zero();
  float height = 0, steepness = 0;
};

/// For each point of a cloud, the distance to the furthest of its neighbours. None for a mesh.
std::vector<float> knn_distances_of(const Mesh& mesh, const Neighbours& neighbours) {
  std::vector<float> gaps(mesh.triangles.empty() ? mesh.vertices.size() : 0);
  for (int i = 0; i < std::ssize(gaps); ++i) {
    if (neighbours.of(i).empty()) continue;
    gaps[i] = (mesh.vertices[neighbours.of(i).back()] - mesh.vertices[i]).norm();
  }
  return gaps;
}

SpikeScore spike_score(int vertex, const Mesh& mesh, std::span<const float> knn_distances,
                       RingWalker& walker, std::vector<Point>& near) {
  // In a cloud, a spike's nearest points are often other spikes. So a isolated point is judged by
  // the neighbours of the first crowded one near it.
  int middle = vertex;
  while (!knn_distances.empty()) {
    const auto others = walker.around(middle, 1);
    const auto crowded = std::ranges::find_if(others, [&](int other) {
      return kIsolated * knn_distances[other] < knn_distances[middle];
    });
    if (crowded == others.end()) break;
    middle = *crowded;
  }
  auto ring = walker.around(middle, 1);
  if (ring.size() < 6) ring = walker.around(middle, 2);
  if (ring.size() < 5) return {};
  near.clear();
  for (const int other : ring) {
    if (other == vertex) continue;
    near.push_back((mesh.vertices[other] - mesh.vertices[vertex]).cast<float>());
  }
  const PlaneFit plane = fit_plane(near);
  if (!(plane.radius > 0)) return {};
  const float height = std::abs(plane.centre.dot(plane.normal));
  return {plane.centre, height,
          std::max(height, plane.centre.norm() / kSidewaysAllowance) / plane.radius};
}

}  // namespace

std::vector<int> remove_spikes(Mesh& mesh, const CleanOptions& options) {
  check_fields(options);
  const Neighbours neighbours(mesh);
  const std::vector<float> knn_distances = knn_distances_of(mesh, neighbours);
  std::vector<SpikeScore> scores(mesh.vertices.size());
  walk_vertices(neighbours, [&](RingWalker& walker, int first, int last) {
    std::vector<Point> near;
    for (int i = first; i < last; ++i)
      scores[i] = spike_score(i, mesh, knn_distances, walker, near);
  });
  std::vector<float> heights;
  for (const SpikeScore& score : scores) {
    if (score.steepness > 0) heights.push_back(score.height);
  }
  const float least = kMinDeviations * kMedianToDeviation * quantile(heights, 0.5);
  std::vector<int> spikes;
  RingWalker walker(neighbours);
  std::vector<Point> near;
  runtime::PeriodicCheckpoint checkpoints;
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::size_t before = spikes.size();
    for (int i = 0; i < std::ssize(scores); ++i) {
      checkpoints.step();
      const SpikeScore& own = scores[i];
      if (own.steepness <= options.spike_height || own.to_neighbours.norm() <= least) continue;
      const auto steeper = [&](int other) { return scores[other].steepness > own.steepness; };
      if (knn_distances.empty() && std::ranges::any_of(neighbours.of(i), steeper)) continue;
      mesh.vertices[i] += own.to_neighbours.cast<double>();
      spikes.push_back(i);
    }
    for (const int spike : std::span(spikes).subspan(before)) {
      checkpoints.step();
      scores[spike] = {};
      for (const int i : neighbours.of(spike))
        scores[i] = spike_score(i, mesh, knn_distances, walker, near);
    }
  }
  std::ranges::sort(spikes);
  spikes.erase(std::unique(spikes.begin(), spikes.end()), spikes.end());
  return spikes;
}

}  // namespace limbwise::face
