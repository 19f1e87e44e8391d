// Detectors sometimes exchange left and right for a while: of the legs, the arms or the whole body.
// A Viterbi search finds the exchanges that make the joints move continuously, and undoes them.
#pragma once

#include <array>
#include <span>

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/observation.hpp"

namespace limbwise::lift {

/// A set of exchanged groups, one bit each: shoulders, arms, hips, legs.
using Exchange = std::uint8_t;
inline constexpr int kExchanges = 16;

void exchange_sides(Observation& frame, Exchange exchange);

/// The search's cost of each exchange holding at the latest frame.
class ExchangeCosts {
 public:
  ExchangeCosts();

  /// Steps from frame `i - 1` to frame `i`. Returns, for each exchange, the best one before it.
  /// Limbs whose two sides have suddenly fallen onto one spot are marked unseen.
  std::array<Exchange, kExchanges> advance(body::Times times, std::span<Observation> frames,
                                           std::size_t i);
  Exchange best() const;

 private:
  std::array<float, kExchanges> costs_;
};

/// Repairs an unbroken run in place. Returns how many frames it changed.
std::size_t repair_sides(body::Times times, std::span<Observation> frames);

}  // namespace limbwise::lift
