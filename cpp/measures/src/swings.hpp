// Each time that one curve goes out and comes back: a candidate for a repetition.
#pragma once

#include <optional>

#include "limbwise/measures/counter.hpp"
#include "measures/src/history.hpp"

namespace limbwise::measures {

struct Swing : Repetition, Shape {
  int curve;
  /// Degrees out from rest; negative where the curve falls on the way out.
  float size;
  double far_from, far_until;  ///< When it is over halfway out.
  bool returns;                ///< If not, the recording ends at its turn.
  bool leaves_zero;            ///< The curve is nearer to 0 at rest than at the turn.
  float opening;               ///< From the pose that it starts in to the one that it ends in.
};

/// Follows a curve from one turning point to the next. A reversal under `prominence` is none.
class SwingFinder {
 public:
  SwingFinder(int curve, float prominence) : curve_(curve), prominence_(prominence) {}

  /// Takes the history's newest frame. A swing is given once it is mostly back, so that a live
  /// count does not wait, and again when its end is known.
  void push(const History& history, std::vector<Swing>& found);
  /// The curve breaks off. Gives the swings that this cuts short.
  void finish(const History& history, std::vector<Swing>& found);

 private:
  struct Point {
    std::size_t frame;
    float value;
  };
  Point furthest(const History& history, std::size_t from, std::size_t to, float direction) const;
  void offer(const History& history, Point from, Point turn, Point to, bool at_start, bool at_end,
             std::vector<Swing>& found) const;

  int curve_;
  float prominence_;
  std::optional<std::size_t> first_, last_;  // Frames of the unbroken stretch.
  Point earlier_{}, turn_{}, latest_{};      // Before any turn: the lowest and the highest.
  float direction_ = 0;
  bool at_start_ = true, is_offered_ = false;
};

}  // namespace limbwise::measures
