#include <numeric>

#include "faces/src/algebra.hpp"
#include "faces/src/kd_tree.hpp"
#include "faces/src/polygon.hpp"
#include "faces/src/quadrics.hpp"
#include "limbwise/face/cleanup.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::face {
namespace {

constexpr std::size_t kLongestBoundary = 1000;

/// An edge with a triangle on one side only, directed as a triangle on the other would run.
struct BoundaryEdge {
  int from, to, apex;
};

/// Sorted by `from`.
std::vector<BoundaryEdge> boundary_edges(const Mesh& mesh) {
  runtime::PeriodicCheckpoint checkpoints;
  std::vector<int> starts(mesh.vertices.size() + 2);
  for (const Triangle& triangle : mesh.triangles) {
    checkpoints.step();
    for (const int corner : triangle) ++starts[corner + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::pair<int, int>> fans(starts.back());
  for (const Triangle& t : mesh.triangles) {
    checkpoints.step();
    for (int k = 0; k < 3; ++k) fans[starts[t[k] + 1]++] = {t[(k + 1) % 3], t[(k + 2) % 3]};
  }
  std::vector<BoundaryEdge> edges;
  std::vector<int> uses(mesh.vertices.size());
  for (int vertex = 0; vertex < std::ssize(mesh.vertices); ++vertex) {
    checkpoints.step();
    const std::span fan(fans.data() + starts[vertex], fans.data() + starts[vertex + 1]);
    for (const auto& [next, previous] : fan) ++uses[next], ++uses[previous];
    for (const auto& [next, previous] : fan) {
      if (uses[previous] == 1) edges.push_back({vertex, previous, next});
    }
    for (const auto& [next, previous] : fan) uses[next] = uses[previous] = 0;
  }
  return edges;
}

/// Closed chains of such edges. Holes that touch at a vertex come out apart.
std::vector<std::vector<BoundaryEdge>> boundary_loops(const Mesh& mesh) {
  const std::vector<BoundaryEdge> edges = boundary_edges(mesh);
  std::vector<int> unused(mesh.vertices.size(), -1), place(mesh.vertices.size(), -1);
  for (int i = static_cast<int>(edges.size()) - 1; i >= 0; --i) unused[edges[i].from] = i;
  std::vector<std::vector<BoundaryEdge>> loops;
  std::vector<BoundaryEdge> path;
  for (const BoundaryEdge& start : edges) {
    for (int at = start.from; unused[at] >= 0;) {
      const int taken = unused[at]++;
      if (taken + 1 == std::ssize(edges) || edges[taken + 1].from != at) unused[at] = -1;
      place[at] = static_cast<int>(path.size());
      path.push_back(edges[taken]);
      at = path.back().to;
      if (const int closed = place[at]; closed >= 0) {
        loops.emplace_back(path.begin() + closed, path.end());
        path.resize(closed);
        for (const BoundaryEdge& edge : loops.back()) place[edge.from] = -1;
      }
    }
    for (const BoundaryEdge& edge : path) place[edge.from] = -1;
    path.clear();
  }
  return loops;
}

/// The surroundings' curve, plus the mean departure from it of the k nearest measured points.
void set_heights(std::span<Point> added, std::vector<Point> measured, int neighbours) {
  Quadric curve = fit_quadric(measured);
  if (std::isnan(curve[kHeight])) curve = {};
  std::vector<float> departures;
  for (Point& point : measured) {
    departures.push_back(point.z() - height_at(curve, point.x(), point.y()));
    point.z() = 0;
  }
  const KdTree tree(measured);
  KdTree::Found found;
  for (Point& point : added) {
    tree.nearest(point, neighbours, found);
    float sum = 0, weights = 0;
    for (const auto& [squared, index] : found) {
      sum += departures[index] / (squared + 1e-12f), weights += 1 / (squared + 1e-12f);
    }
    point.z() = height_at(curve, point.x(), point.y()) + sum / weights;
  }
}

bool fill(Mesh& mesh, const std::vector<BoundaryEdge>& boundary, double widest, int neighbours) {
  if (boundary.size() < 3 || boundary.size() > kLongestBoundary) return false;
  runtime::checkpoint();
  const auto& vertices = mesh.vertices;
  Vertex centre = Vertex::Zero(), area = centre, around = centre;
  for (const BoundaryEdge& edge : boundary) centre += vertices[edge.from] / boundary.size();
  double length = 0, radius = 0;
  for (const auto& [from, to, apex] : boundary) {
    area += (vertices[from] - centre).cross(vertices[to] - centre);
    around += (vertices[from] - vertices[to]).cross(vertices[apex] - vertices[to]);
    length += (vertices[to] - vertices[from]).norm();
    radius = std::max(radius, (vertices[from] - centre).norm());
  }
  // A piece's outline runs the other way round than a hole in it.
  if (2 * radius > widest || !(area.dot(around) > 0)) return false;
  const Eigen::Matrix3d frame = tangent_frame(area.normalized().cast<float>()).cast<double>();
  const auto local = [&](int i) -> Point {
    return (frame * (vertices[i] - centre) / radius).cast<float>();
  };
  std::vector<Point> points, measured;
  std::vector<int> numbers;
  for (const BoundaryEdge& edge : boundary) {
    numbers.push_back(edge.from);
    points.push_back(local(edge.from));
    measured.insert(measured.end(), {points.back(), local(edge.apex)});
  }
  const auto triangles = triangulate_polygon(points, length / boundary.size() / radius);
  if (triangles.empty()) return false;
  const auto added = std::span(points).subspan(boundary.size());
  if (!added.empty()) set_heights(added, std::move(measured), neighbours);
  for (const Point& point : added) {
    numbers.push_back(static_cast<int>(vertices.size()));
    mesh.vertices.push_back(centre + radius * frame.transpose() * point.cast<double>());
  }
  for (const auto& [a, b, c] : triangles) {
    mesh.triangles.push_back({numbers[a], numbers[b], numbers[c]});
  }
  return true;
}

}  // namespace

int fill_holes(Mesh& mesh, const CleanOptions& options) {
  check_fields(options);
  if (mesh.triangles.empty()) return 0;
  const double widest = options.widest_hole * extent_of(mesh).size;
  int filled = 0;
  for (const auto& boundary : boundary_loops(mesh))
    filled += fill(mesh, boundary, widest, options.hole_neighbours);
  return filled;
}

}  // namespace limbwise::face
