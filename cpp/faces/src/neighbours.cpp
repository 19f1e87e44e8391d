#include "faces/src/neighbours.hpp"

#include <numeric>

#include "faces/src/algebra.hpp"
#include "faces/src/kd_tree.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::face {
namespace {

constexpr int kCloudNeighbours = 8;
constexpr int kMaxEdges = 64;

}  // namespace

Neighbours::Neighbours(const Mesh& mesh)
    : starts_(mesh.vertices.size() + 1), counts_(mesh.vertices.size()) {
  mesh.triangles.empty() ? join_nearest(mesh) : join_edges(mesh);
}

void Neighbours::join_edges(const Mesh& mesh) {
  runtime::PeriodicCheckpoint checkpoints;
  for (const Triangle& triangle : mesh.triangles) {
    checkpoints.step();
    for (const int corner : triangle) starts_[corner + 1] += 2;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  others_.resize(starts_.back());
  for (const Triangle& triangle : mesh.triangles) {
    checkpoints.step();
    for (int k = 0; k < 3; ++k) {
      int* free = &others_[starts_[triangle[k]] + counts_[triangle[k]]];
      free[0] = triangle[(k + 1) % 3], free[1] = triangle[(k + 2) % 3];
      counts_[triangle[k]] += 2;
    }
  }
  // Most edges were entered twice. Packing the rest halves what a walk must read.
  std::vector<int> last_seen_by(size(), -1);
  int packed = 0;
  for (int vertex = 0; vertex < std::ssize(counts_); ++vertex) {
    checkpoints.step();
    const int first = packed;
    for (const int other : of(vertex)) {
      others_[packed] = other;
      packed += last_seen_by[other] != vertex;
      last_seen_by[other] = vertex;
    }
    starts_[vertex] = first, counts_[vertex] = std::min(packed - first, kMaxEdges);
  }
}

void Neighbours::join_nearest(const Mesh& mesh) {
  const Extent extent = extent_of(mesh);
  std::vector<Point> points;
  points.reserve(size());
  for (const Vertex& vertex : mesh.vertices) points.push_back(extent.shrink(vertex));
  const KdTree tree(points);
  others_.resize(size() * kCloudNeighbours);
  runtime::parallel_ranges(size(), 4096, [&](int first, int last) {
    KdTree::Found found;
    for (int i = first; i < last; ++i) {
      starts_[i] = i * kCloudNeighbours;
      if (!points[i].allFinite()) continue;
      tree.nearest(points[i], kCloudNeighbours + 1, found);
      for (const auto& [squared, other] : found) {
        if (other != i && counts_[i] < kCloudNeighbours) others_[starts_[i] + counts_[i]++] = other;
      }
    }
  });
}

std::span<const int> RingWalker::around(int vertex, int rings) {
  if (++visit_ == 0) std::fill(visits_.begin(), visits_.end(), visit_++);
  const std::uint16_t visit = visit_;
  std::uint16_t* visits = visits_.data();
  visits[found_[0] = vertex] = visit;
  std::size_t count = 1, next = 0;
  for (int ring = 0; ring < rings; ++ring) {
    for (const std::size_t end = count; next < end && count + kMaxEdges < kMaxFound; ++next) {
      for (const int other : neighbours_.of(found_[next])) {
        found_[count] = other;
        count += visits[other] != visit;  // No branch: it could not be predicted.
        visits[other] = visit;
      }
    }
  }
  return {found_.data(), count};
}

void walk_vertices(const Neighbours& neighbours,
                   const std::function<void(RingWalker&, int, int)>& task) {
  const std::size_t piece = std::max<std::size_t>(4096, neighbours.size() / 128);
  runtime::parallel_ranges(neighbours.size(), piece, [&](int first, int last) {
    RingWalker walker(neighbours);
    task(walker, first, last);
  });
}

std::vector<Point> vertex_normals(const Mesh& mesh, const Neighbours& neighbours) {
  const auto& vertices = mesh.vertices;
  std::vector<Point> normals(vertices.size(), Point::Zero());
  if (!mesh.triangles.empty()) {
    std::vector<Vertex> sums(vertices.size(), Vertex::Zero());
    runtime::PeriodicCheckpoint checkpoints;
    for (const auto& [a, b, c] : mesh.triangles) {
      checkpoints.step();
      const Vertex area = (vertices[b] - vertices[a]).cross(vertices[c] - vertices[a]);
      sums[a] += area, sums[b] += area, sums[c] += area;
    }
    for (std::size_t i = 0; i < sums.size(); ++i) normals[i] = sums[i].normalized().cast<float>();
    return normals;
  }
  const Extent extent = extent_of(mesh);
  walk_vertices(neighbours, [&](RingWalker& walker, int first, int last) {
    std::vector<Point> near;
    for (int i = first; i < last; ++i) {
      if (neighbours.of(i).empty()) continue;
      near.clear();
      for (const int other : walker.around(i, 2)) near.push_back(extent.shrink(vertices[other]));
      const Point normal = fit_plane(near).normal;
      normals[i] = normal.dot(near[0]) < 0 ? -normal : normal;
    }
  });
  return normals;
}

}  // namespace limbwise::face
