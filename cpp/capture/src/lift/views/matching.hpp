// Whether two tracks are one person in one take, and if so how their clocks and axes relate.
#pragma once

#include "capture/src/lift/views/bundle_adjustment.hpp"

namespace limbwise::lift {

struct Match {
  double offset = NAN;  ///< To add to the second's clock to give the first's.
  Agreement agreement;

  /// Lowest for the likeliest match.
  double doubt() const;
  bool is_same_take() const;
};

/// The best of the likely offsets, or the one near `offset`. Repetitions differ less than one
/// view's depths are wrong, so each offset is judged with the cameras fitted to it.
Match match_tracks(const Track& first, const Track& second, std::optional<double> offset = {});

}  // namespace limbwise::lift
