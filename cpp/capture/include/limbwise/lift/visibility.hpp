// Which lifted joints were seen, which were inferred, and which must stay missing.
#pragma once

#include <array>
#include <cstdint>

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// Seconds; after a longer absence, the person starts afresh.
inline constexpr double kLongestAbsence = 1;

enum class Status : std::uint8_t { kMissing, kInferred, kSeen };
using Statuses = std::array<Status, body::kJoints>;

/// Whether a frame shows enough of a person to place them.
bool shows_person(const Observation& frame);

/// What one frame alone says. A keypoint of low confidence is inferred; a very low one only while
/// its twin on the other side is seen, since the body then hides it.
Statuses statuses_of(const Observation& frame);

/// Joints that no layout needs to have follow from their neighbours: the waist, neck and crown.
void infer_from_neighbours(Statuses& statuses);

/// For an unbroken run: also infers joints across gaps of at most `longest_gap` seconds.
void find_statuses(body::Times times, std::span<const Observation> frames, double longest_gap,
                   std::span<Statuses> statuses);

}  // namespace limbwise::lift
