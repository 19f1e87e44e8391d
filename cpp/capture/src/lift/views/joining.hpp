// From recordings to a rig: who is who, the clocks, and where the cameras stood.
#pragma once

#include "capture/src/lift/clip.hpp"
#include "capture/src/lift/views/rig.hpp"
#include "limbwise/lift/views.hpp"

namespace limbwise::lift {

/// One person of one view, as the network sees them alone.
struct Subject {
  Clip clip;
  std::size_t shot_number = 0;  ///< Of the longest shot. A cut breaks the clock, so only it counts.
  /// Nothing if the camera travels, or the keypoints form no body.
  std::optional<Track> track;

  Shot& shot() { return clip.sequence.shots[shot_number]; }
  /// Those of the frame nearest to a time of its own.
  const Statuses& statuses_at(double time) const;
};

/// For each recording, its people. Throws if one has none whose keypoints form a body.
std::vector<std::vector<Subject>> subjects_of(const Network& network,
                                              std::span<const Recording> recordings);

/// A view that takes part.
struct Member {
  std::size_t view, person;
  Subject* subject;
  Station station;
  bool has_moved = false;
};

struct Rig {
  /// In the recordings' order, in the first's axes and on its clock. None if that one travels.
  std::vector<Member> members;
  double unit = NAN;  ///< The rig's metre in the unit of the calibration's poses.
};

/// It may shorten the subjects' tracks. Throws if a steady view matches no other.
Rig join_views(std::span<const Recording> recordings, std::span<std::vector<Subject>> subjects);

}  // namespace limbwise::lift
