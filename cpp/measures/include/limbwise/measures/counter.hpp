// Counts repetitions and times holds, frame by frame, for a recording or a live stream alike.
//
// Every angle proposes its own swings, at several prominences, so no pace is assumed. Swings that
// change the pose alike form a candidate set, and the catalogue names it. Where candidates overlap,
// the one that explains most movement wins.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "limbwise/body/timeline.hpp"
#include "limbwise/measures/catalogue.hpp"

namespace limbwise::measures {

/// Seconds of rest after which a set is over.
inline constexpr double kLongestRest = 8;

/// Seconds: out from rest, furthest out, and back.
struct Repetition {
  double start, turn, end;
  bool is_cut_off;
};

struct RepetitionSet {
  int exercise;  ///< Its place in the catalogue, or `kUnnamed`.
  std::vector<Repetition> repetitions;
  Shape shape;  ///< Their mean.

  double start() const { return repetitions.front().start; }
  double end() const { return repetitions.back().end; }
};

struct Hold {
  int exercise;
  double start, end;
  bool is_mirrored;  ///< Against its prototype.
  bool is_cut_off;
  PoseFeatures pose;
};

struct Counted {
  std::vector<RepetitionSet> sets;
  std::vector<Hold> holds;
};

/// What a live display shows.
struct Tally {
  int count = 0;            ///< Of all repetitions so far. It never goes down.
  int exercise = kUnnamed;  ///< Of the hold that is going on, or else of the latest set.
  double held = 0;          ///< Seconds of that hold.
};

class Counter {
 public:
  /// The catalogue must outlive it.
  explicit Counter(const Catalogue& catalogue);
  Counter(Counter&&) noexcept;
  ~Counter();

  /// Times must rise. A missing joint is NaN, and a gap of over 0.3 s interrupts.
  void push(double time, const body::Pose& pose, const Seen& seen);
  /// Nothing is counted across this moment, such as a cut.
  void interrupt();

  /// Ask after each frame. It leaves out the steps of a walk or a run, even on the spot.
  Tally tally();
  /// Interrupts, and hands over all that was not yet handed over, in order of time. A hold may
  /// be the rest between two repetitions: `find_sets` leaves those out.
  Counted finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Seconds from and to.
using Stretch = std::array<double, 2>;

/// A whole recording. `skipped` are stretches, in order, that something else accounts for, such as
/// walks; one of no length is a cut. If `seen` is empty, every joint that is there was seen.
Counted count(const Catalogue& catalogue, body::Times times, std::span<const body::Pose> poses,
              std::span<const Seen> seen, std::span<const Stretch> skipped);

}  // namespace limbwise::measures
