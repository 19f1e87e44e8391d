// An animation skeleton, and forward kinematics on it.
//   world(node) = world(parent) · translate(offset + moves) · rest · Π turns
#pragma once

#include <Eigen/Core>
#include <span>
#include <string>
#include <vector>

namespace limbwise::formats {

inline constexpr std::size_t kMaxNodes = 10'000;

/// One column of a motion table: a turn in degrees about an axis, or a move along it.
struct Channel {
  int column;
  int axis;
  bool turns;
};

/// A node is shifted by `offset` and its moves, turned by `rest`, and then by its turns in order,
/// each about the axes that the one before has left.
struct Node {
  std::string name;
  int parent = -1;  // An earlier node, or -1.
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();
  Eigen::Matrix3d rest = Eigen::Matrix3d::Identity();
  std::vector<Channel> channels;
};

struct PosedNode;

/// The part of a rig that places some chosen nodes. Fingers and faces then cost nothing.
class Kinematics {
 public:
  /// A chosen node of -1 gets NaN. `oriented` are ancestors of chosen ones whose axes are wanted.
  Kinematics(std::span<const Node> rig, std::span<const int> chosen,
             std::span<const int> oriented = {});
  ~Kinematics();

  /// The columns of the motion table that matter.
  const std::vector<int>& columns() const { return columns_; }
  std::size_t chosen_count() const { return chosen_.size(); }

  /// From `values`, (frame, `columns()`), to `points`, (frame, chosen node, axis), and to `axes`,
  /// (oriented node, frame, its own axis, the world's), in which a node has room for `all_frames`.
  void pose(const double* values, std::size_t frames, double* points, double* axes = nullptr,
            std::size_t all_frames = 0) const;

 private:
  std::vector<PosedNode> nodes_;
  std::vector<int> columns_, chosen_, oriented_;
};

}  // namespace limbwise::formats
