// Whether two tracks are one person in one take, and if so how their clocks and axes relate.
#pragma once

#include "capture/src/lift/views/rig.hpp"

namespace limbwise::lift {

struct Match {
  /// From best to worst.
  enum class Verdict {
    kSameTake,
    kMirrored,   ///< It would be, if one of the two were flipped.
    kAmbiguous,  ///< They share a part of a repeated movement, and another repetition fits as well.
    kUnlike,
    kApart,  ///< They hardly share any time.
  };
  Verdict verdict = Verdict::kApart;
  double doubt = INFINITY;  ///< Lowest for the likeliest match.
  double offset = NAN;      ///< To add to the second's clock to give the first's.
  bool is_whole = false;    ///< They share nearly all of the shorter one's time.
  /// On the second's clock: the longest stretch in which neither camera was moved.
  double from = -INFINITY, to = INFINITY;

  bool is_better_than(const Match& other) const {
    return std::pair(verdict, doubt) < std::pair(other.verdict, other.doubt);
  }
};

/// The best of the likely offsets, or the one near `offset`. Repetitions differ less than one
/// view's depths are wrong, so each offset is judged with the cameras fitted to it.
Match match_tracks(const Track& first, const Track& second, std::optional<double> offset = {});

}  // namespace limbwise::lift
