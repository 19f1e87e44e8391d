// The times for which a foot stays in one place: the network believes in the contact, and the foot
// keeps still. A treadmill's belt passes the first test and fails the second.
#pragma once

#include <array>
#include <vector>

#include "limbwise/lift/estimate.hpp"
#include "limbwise/lift/visibility.hpp"

namespace limbwise::lift {

struct Stance {
  int side;
  /// The frames in which the ankle, and the toe, are planted. One list may be empty.
  std::array<std::vector<std::size_t>, 2> frames;
  std::size_t first = 0, last = 0;
  double trust = 0;  ///< From 0 to 1: how well the ankle was seen.

  int joint(int end) const { return kFirstFootJoint + 2 * end + side; }
};

/// Both feet's, in the order of their starts.
std::vector<Stance> find_stances(body::Times times, std::span<const body::Run> runs,
                                 std::span<const Estimate> estimates,
                                 std::span<const Statuses> statuses,
                                 std::span<const body::Pose> poses, const Eigen::Vector3d& up);

}  // namespace limbwise::lift
