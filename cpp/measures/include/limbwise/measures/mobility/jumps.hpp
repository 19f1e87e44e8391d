// Jumps: both feet off the floor while the body falls freely. NaN is what did not happen.
#pragma once

#include "limbwise/body/flight.hpp"
#include "limbwise/measures/mobility/signals.hpp"

namespace limbwise::mobility {

struct Jump {
  double take_off, landing;
  double distance;  ///< From where the feet left to where they landed.
  /// What led into it: leaving a still stand, or landing from a box.
  double start = NAN;
  double lowest = NAN;  ///< When the hips were lowest before take-off.
  double dip = NAN;     ///< How far they had sunk from a still stand.
  double drop = NAN;    ///< The height of the box.
  bool inferred = false;

  /// As a jump mat gives it. No length enters, so the motion's scale is no matter.
  double height() const { return body::kGravity * std::pow(landing - take_off, 2) / 8; }
};

/// Jumps whose top lies outside the rows that `stepping` flags. It may be empty.
std::vector<Jump> find_jumps(const Signals& signals, std::span<const bool> stepping = {});

}  // namespace limbwise::mobility
