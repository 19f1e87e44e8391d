// When a recorded foot is planted, on what, and how it lies when its sole is flat.
#pragma once

#include <Eigen/Geometry>
#include <vector>

#include "limbwise/body/timeline.hpp"

namespace limbwise::formats {

/// In the world. With no turn, the sole is flat and the foot points along +Z.
struct FootPose {
  Eigen::Vector3d ankle;
  Eigen::Quaterniond turn;
};

struct Support {
  bool heel = false, toe = false;
  double ground = 0;  ///< The height of a step that it stands on.

  bool any() const { return heel || toe; }
  bool both() const { return heel && toe; }
};

struct FootTrack {
  std::vector<FootPose> poses;
  std::vector<Eigen::Vector3d> toes;  ///< None if they were never known.
  std::vector<Support> supports;      ///< None if the recording does not say.
};

/// Finds any supports that `foot` lacks, and corrects its turns by the pitch that they have while
/// it stands flat. Returns the ankle's height at those times.
double find_footing(body::Times times, FootTrack& foot);

/// Calls `visit(run)` for each longest run of frames of `within` for which `holds(frame)`.
void for_each_run(body::Run within, auto holds, auto visit) {
  for (std::size_t first = within.first; first < within.end; ++first) {
    std::size_t end = first;
    while (end < within.end && holds(end)) ++end;
    if (end > first) visit(body::Run{first, end});
    first = end;
  }
}

}  // namespace limbwise::formats
