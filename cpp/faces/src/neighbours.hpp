// Which vertices lie next to which: along a mesh's edges, or by distance in a cloud.
#pragma once

#include <functional>

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

class Neighbours {
 public:
  explicit Neighbours(const Mesh& mesh);

  std::span<const int> of(int vertex) const {
    return {others_.data() + starts_[vertex], static_cast<std::size_t>(counts_[vertex])};
  }
  std::size_t size() const { return counts_.size(); }

 private:
  void join_edges(const Mesh& mesh);
  void join_nearest(const Mesh& mesh);

  std::vector<int> starts_, counts_, others_;
};

/// Finds the vertices within some steps of one. Each thread needs its own.
class RingWalker {
 public:
  /// More than any sound neighbourhood holds; it bounds the work around the hub of a fan.
  static constexpr int kMaxFound = 1024;

  explicit RingWalker(const Neighbours& neighbours)
      : neighbours_(neighbours), visits_(neighbours.size()) {}

  /// The vertex itself comes first. Valid until the next call.
  std::span<const int> around(int vertex, int rings);

 private:
  const Neighbours& neighbours_;
  std::vector<std::uint16_t> visits_;
  std::uint16_t visit_ = 0;
  std::array<int, kMaxFound> found_;
};

/// Shares the vertices among threads as `task(walker, first, last)`.
void walk_vertices(const Neighbours& neighbours,
                   const std::function<void(RingWalker&, int, int)>& task);

/// Unit normals, or zero. A mesh's follow its winding; a cloud's point away from its middle.
std::vector<Point> vertex_normals(const Mesh& mesh, const Neighbours& neighbours);

}  // namespace limbwise::face
