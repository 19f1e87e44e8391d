// From tracks to people. Two tracks are different people if they are seen apart at one time.
// Otherwise they are one if either goes on where the other was, or if they look alike.
#pragma once

#include <memory>
#include <span>

#include "limbwise/tracking/track.hpp"

namespace limbwise::tracking {

using Tracks = std::vector<std::shared_ptr<Track>>;

/// Merges each person's tracks, and returns the people, most prominent first.
///
/// `cuts` rise; each is a shot's last moment. Tracks that last under `least_seconds` and continue
/// no other are taken for false ones. Looking back does not count, since a detector clings to a
/// still background once misled.
Tracks people_of(Tracks tracks, std::span<const double> cuts, double least_seconds);

}  // namespace limbwise::tracking
