#include "limbwise/formats/rig.hpp"

#include "formats/src/kinematics_kernel.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::formats {

Kinematics::Kinematics(std::span<const Node> rig, std::span<const int> chosen,
                       std::span<const int> oriented) {
  const int count = static_cast<int>(rig.size());
  std::vector<char> used(count), carries(count);
  for (const int node : chosen) {
    require(node >= -1 && node < count, "a chosen node is not in the rig");
    if (node >= 0) used[node] = true;
  }
  for (int i = count - 1; i >= 0; --i) {
    const int parent = rig[i].parent;
    require(parent >= -1 && parent < i, "a node must come after its parent");
    if (used[i] && parent >= 0) used[parent] = carries[parent] = true;
  }

  std::vector<int> place_of(count);
  for (int i = 0; i < count; ++i) {
    if (!used[i]) continue;
    const Node& node = rig[i];
    require(node.channels.size() <= kMaxChannels, "a joint has more than six channels");
    place_of[i] = static_cast<int>(nodes_.size());
    PosedNode& posed = nodes_.emplace_back();
    posed.parent = node.parent < 0 ? -1 : place_of[node.parent];
    Eigen::Vector3d::Map(posed.offset) = node.offset;
    Eigen::Matrix3d::Map(posed.rest[0]) = node.rest;
    posed.has_rest = node.rest != Eigen::Matrix3d::Identity();
    std::ranges::fill(posed.moves, -1);
    for (const Channel& channel : node.channels) {
      require(channel.axis >= 0 && channel.axis < 3, "a channel's axis must be 0, 1 or 2");
      if (channel.turns && !carries[i]) continue;
      const int slot = static_cast<int>(columns_.size());
      columns_.push_back(channel.column);
      if (channel.turns) {
        posed.turn_axes[posed.turns] = channel.axis;
        posed.turn_columns[posed.turns++] = slot;
      } else {
        posed.moves[channel.axis] = slot;
      }
    }
  }
  for (const int node : chosen) chosen_.push_back(node < 0 ? -1 : place_of[node]);
  for (const int node : oriented) {
    require(node < 0 || (node < count && carries[node]), "an oriented node carries no chosen one");
    oriented_.push_back(node < 0 ? -1 : place_of[node]);
  }
}

Kinematics::~Kinematics() = default;

void Kinematics::pose(const double* values, std::size_t frames, double* points, double* axes,
                      std::size_t all_frames) const {
  // Further out, the kernel's sine and cosine would stretch bones rather than turn them.
  const Eigen::Map<const Eigen::ArrayXd> all(values, frames * columns_.size());
  require(!(all.square().sum() > 1e30), "a joint turns or moves by over 1e15");
  std::vector<NodeScratch> scratch(nodes_.size());
  const auto kernel = LIMBWISE_DISPATCH(pose_frames);
  kernel({nodes_.data(), static_cast<int>(nodes_.size()), chosen_.data(),
          static_cast<int>(chosen_.size()), values, static_cast<int>(columns_.size()), frames,
          scratch.data(), points, oriented_.data(), static_cast<int>(oriented_.size()), axes,
          all_frames});
}

}  // namespace limbwise::formats
