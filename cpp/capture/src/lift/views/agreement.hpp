// How well two placed views agree over the time that they share, in their own expected errors.
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

struct Agreement {
  double seconds = 0;          ///< For which both see the person.
  double posture = INFINITY;   ///< The usual squared miss of a joint.
  double movement = INFINITY;  ///< The mean squared miss in how a joint moves about the pelvis.
  /// Seconds by which one view runs ahead of the other now and behind it then. A detector's errors
  /// hardly cause that, but two performances of one movement always do.
  double wander = INFINITY;
};

Agreement agreement_of(const Station& a, const Station& b);

/// How far apart the views usually put the pelvis, as a share of its distance. 0 if they never
/// meet.
double place_gap(const Station& a, const Station& b);

/// When the views most suddenly and lastingly come to differ about the body's place, if that is by
/// as much as only a camera that was moved explains.
std::optional<double> time_of_knock(const Station& a, const Station& b);

}  // namespace limbwise::lift
