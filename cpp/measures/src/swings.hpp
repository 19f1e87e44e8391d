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
  float shorter_way;           ///< Degrees of the way out or the way back, whichever is less.
  double far_from, far_until;  ///< When it is over halfway out.
  bool returns;                ///< If not, the recording ends at its turn.
  bool leaves_zero;            ///< The curve is nearer to 0 at rest than at the turn.
  float opening;               ///< From the pose that it starts in to the one that it ends in.
  float full_opening;          ///< The same, with inferred limbs weighed as they are in its change.
  float moved;                 ///< The size of its change.
  std::array<float, 3> heights;  ///< Of the pelvis at its start, turn and end, in leg lengths.
  bool is_mirrored = false;      ///< Its shape was mirrored, to be like the others of its set.

  /// Steadier than the turn, which may lie anywhere in a hold.
  double middle() const { return (far_from + far_until) / 2; }
};

struct Point {
  std::size_t frame;
  float value;

  bool operator==(const Point&) const = default;
};

/// Three turning points of a curve, and whether the recording starts or ends at the outer ones.
struct Excursion {
  Point from, turn, to;
  bool at_start, at_end;

  bool operator==(const Excursion&) const = default;
};

/// Reads the poses of one curve's excursions. A clear one shows at each prominence, and is read
/// once.
class SwingReader {
 public:
  explicit SwingReader(int curve) : curve_(curve) {}

  int curve() const { return curve_; }
  /// Nothing if the body does not go out and come back.
  const std::optional<Swing>& read(const History& history, const Excursion& excursion);

 private:
  int curve_;
  std::array<std::pair<Excursion, std::optional<Swing>>, 3> recent_ = {};
  std::size_t oldest_ = 0;
};

/// Follows a curve from one turning point to the next. A reversal under `prominence` is none.
class SwingFinder {
 public:
  SwingFinder(SwingReader& reader, float prominence)
      : reader_(&reader), curve_(reader.curve()), prominence_(prominence) {}

  /// Takes the history's newest frame. A swing is given once it is mostly back, so that a live
  /// count does not wait, and again when its end is known.
  void push(const History& history, std::vector<Swing>& found) {
    const Point now{history.newest(), history.value(curve_, history.newest())};
    const float further = direction_ * (now.value - latest_.value);
    // In most frames it has neither turned nor anything to give.
    if (direction_ != 0 && further >= -prominence_ && (further <= 0 || is_offered_)) {
      last_ = now.frame;
      if (further > 0) latest_ = now;
    } else {
      step(history, now, found);
    }
  }
  /// The curve breaks off. Gives the swings that this cuts short.
  void finish(const History& history, std::vector<Swing>& found);

 private:
  void step(const History& history, Point now, std::vector<Swing>& found);
  Point furthest(const History& history, std::size_t from, std::size_t to, float direction) const;
  void offer(const History& history, const Excursion& excursion, std::vector<Swing>& found) const;

  SwingReader* reader_;
  int curve_;
  float prominence_;
  std::optional<std::size_t> first_, last_;  // Frames of the unbroken stretch.
  Point earlier_{}, turn_{}, latest_{};      // Before any turn: the lowest and the highest.
  float direction_ = 0;
  bool at_start_ = true, is_offered_ = false;
};

}  // namespace limbwise::measures
