#pragma once

#include <cstddef>

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::formats {

inline constexpr int kMaxChannels = 6;

/// Room for a node's rotation and place, in up to four lanes.
struct alignas(32) NodeScratch {
  double values[12 * 4];
};

/// A node, with its parent and columns counted among those that are used.
struct PosedNode {
  int parent;
  double offset[3];
  bool has_rest;
  double rest[3][3];  // By column.
  int moves[3];       // The column for each axis, or -1.
  int turns;
  int turn_columns[kMaxChannels], turn_axes[kMaxChannels];
};

struct Posing {
  const PosedNode* nodes;
  int node_count;
  const int* chosen;
  int chosen_count;
  const double* values;
  int columns;
  std::size_t frames;
  NodeScratch* scratch;
  double* points;
  const int* oriented;
  int oriented_count;
  double* axes;
  std::size_t all_frames;
};

LIMBWISE_KERNEL(void pose_frames(const Posing& posing))

}  // namespace limbwise::formats
