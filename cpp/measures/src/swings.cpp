#include "measures/src/swings.hpp"

#include <numeric>

namespace limbwise::measures {
namespace {

constexpr double kLongestLapse = 0.5;  // Seconds for which a curve may be unknown.
// Shares of the longer of the ways out and back.
constexpr float kLeastReturn = 0.45f, kMostlyBack = 0.7f, kWhole = 0.8f, kJustTurned = 0.05f;
constexpr double kQuickest = 0.28;  // Seconds. Anything quicker is the detector's slip.
constexpr float kPlateau = 0.12f, kTwinAtRest = 0.2f;  // Of the swing's size.
constexpr float kLongestLook = 1.4f;                   // Seconds into the rest.
constexpr float kLeastSwing = 0.2f;
constexpr float kWidestOpening = 1.5f;   // Of its change. In poor form the rest pose wanders.
constexpr float kFurthestTravel = 0.8f;  // Leg lengths from its start to its end.

struct Edge {
  double far, rest;  // When it is halfway out, and when at rest.
  std::size_t frame;
};

/// Goes from the turn towards `rest`. A curve settles so slowly that the time is read from where it
/// is half and a tenth of the way out, as for a raised cosine.
Edge edge_of(const History& history, int curve, std::size_t turn, std::size_t rest, float peak,
             float base) {
  rest = std::max(rest, history.oldest());
  const int step = rest < turn ? -1 : 1;
  const auto share = [&](std::size_t i) {
    return (history.value(curve, i) - base) / (peak - base);
  };
  std::size_t frame = turn;
  const auto crossing = [&](float level) {
    while (frame != rest && !(share(frame) <= level)) frame += step;
    const double back = (level - share(frame)) / (share(frame - step) - share(frame));
    return std::lerp(history.time(frame), history.time(frame - step),
                     back > 0 && back < 1 ? back : 0);
  };
  if (rest == turn) return {history.time(turn), history.time(turn), turn};
  const double half = crossing(0.5f), tenth = crossing(0.1f), time = tenth + 0.69 * (tenth - half);
  while (frame != rest && step * (history.time(frame) - time) < 0) frame += step;
  return {half, step * std::min(step * time, step * history.time(rest)), frame};
}

/// The frame until which the curve lingers near `level`. Poses are read in the middle of that
/// time, and not on the way: who rises from a seat leans first.
std::size_t lingering(const History& history, int curve, std::size_t frame, int step, float level,
                      float size, bool is_rest) {
  const std::size_t limit = step < 0 ? history.oldest() : history.newest();
  const int twin = twin_of(curve);
  const auto stays = [&](std::size_t i) {
    return std::abs(history.value(curve, i) - level) < kPlateau * size;
  };
  // A rest is over when the other side takes its turn.
  const auto rests = [&](std::size_t i) {
    return !(std::abs(history.value(twin, i + step) - history.value(twin, frame)) >
             kTwinAtRest * size) &&
           std::abs(history.time(i) - history.time(frame)) < kLongestLook;
  };
  std::size_t last = frame;
  while (last != limit && stays(last + step) && (!is_rest || rests(last))) last += step;
  return last;
}

/// From the middle of the straight way to the pose that is as far from `rest` as from `furthest`.
/// Bisection finds it between the frames `near` and `far`.
PoseFeatures bow_of(const History& history, std::size_t near, std::size_t far,
                    const PoseFeatures& rest, const PoseFeatures& furthest) {
  for (std::size_t middle; middle = std::midpoint(near, far), middle != near;) {
    const PoseFeatures& pose = history[middle].features;
    ((pose - rest).norm() < (pose - furthest).norm() ? near : far) = middle;
  }
  PoseFeatures bow = history[far].features - rest;
  bow.values -= (furthest.values - rest.values) / 2;
  return bow;
}

float height_range(const History& history, std::size_t first, std::size_t last) {
  float lowest = INFINITY, highest = -INFINITY;
  for (std::size_t i = first; i <= last; i += 2) {
    const float height = history.value(kHeightCurve, i);
    lowest = std::min(lowest, height), highest = std::max(highest, height);
  }
  return std::max(highest - lowest, 0.f) / kDegreesInLegLength;
}

std::optional<Swing> swing_of(const History& history, int curve, const Excursion& excursion) {
  const auto& [from, turn, to, at_start, at_end] = excursion;
  const float out = std::abs(turn.value - from.value), back = std::abs(turn.value - to.value);
  const float size = std::max(out, back);
  const bool lacks_start = at_start && out < kWhole * size,
             lacks_end = at_end && back < kWhole * size;
  if (!std::isfinite(size) || turn.frame <= history.oldest() ||
      out < (lacks_start ? kJustTurned : kLeastReturn) * size ||
      (!lacks_end && back < kLeastReturn * size)) {
    return {};
  }
  const bool returns = back >= kJustTurned * size, is_cut_off = lacks_start || lacks_end;
  const Edge start = edge_of(history, curve, turn.frame, from.frame, turn.value, from.value);
  const Edge end =
      edge_of(history, curve, turn.frame, returns ? to.frame : turn.frame, turn.value, to.value);
  if (!is_cut_off && end.rest - start.rest < kQuickest) return {};

  const auto until = [&](std::size_t frame, int step, float level, bool is_rest) {
    return lingering(history, curve, frame, step, level, size, is_rest);
  };
  const Frame& first =
      history[std::midpoint(start.frame, until(start.frame, -1, from.value, true))];
  const Frame& last = history[std::midpoint(end.frame, until(end.frame, 1, to.value, true))];
  const PoseFeatures& furthest = history[std::midpoint(until(turn.frame, -1, turn.value, false),
                                                       until(turn.frame, 1, turn.value, false))]
                                     .features;
  FeatureMean ends;
  if (!lacks_start) ends.add(first.features);
  if (!lacks_end) ends.add(last.features);
  Shape shape;
  shape.rest = ends.mean();
  shape.change = furthest - shape.rest;
  PoseFeatures gap = last.features - first.features;
  gap.weights[kHeight] = 0;  // The way up a step ends higher, in the same pose.
  const float moved = shape.change.norm(), opening = is_cut_off ? 0 : gap.norm();
  if (moved < kLeastSwing || opening > kWidestOpening * moved ||
      (last.place - first.place).norm() > kFurthestTravel) {
    return {};
  }
  shape.bow =
      bow_of(history, lacks_start ? end.frame : start.frame, turn.frame, shape.rest, furthest);
  shape.rest.values[kHeight] = height_range(history, start.frame, end.frame);
  // A limb that is inferred at one end counts for more in the change than in the gap.
  gap.weights = (gap.weights > 0).select(gap.weights.max(shape.change.weights), 0);
  const float base = out > back ? from.value : to.value;
  return Swing{
      {start.rest, history.time(turn.frame), end.rest, is_cut_off},
      shape,
      curve,
      turn.value - base,
      std::min(out, back),
      start.far,
      end.far,
      returns,
      std::abs(base) < std::abs(turn.value),
      opening,
      is_cut_off ? 0 : gap.norm(),
      moved,
      {first.features.values[kHeight], furthest.values[kHeight], last.features.values[kHeight]}};
}

}  // namespace

const std::optional<Swing>& SwingReader::read(const History& history, const Excursion& excursion) {
  for (const auto& [known, swing] : recent_) {
    if (known == excursion) return swing;
  }
  oldest_ = (oldest_ + 1) % recent_.size();
  return (recent_[oldest_] = {excursion, swing_of(history, curve_, excursion)}).second;
}

void SwingFinder::offer(const History& history, const Excursion& excursion,
                        std::vector<Swing>& found) const {
  if (const auto& swing = reader_->read(history, excursion)) found.push_back(*swing);
}

Point SwingFinder::furthest(const History& history, std::size_t from, std::size_t to,
                            float direction) const {
  Point best{from, -direction * INFINITY};
  for (std::size_t i = std::max(from, history.oldest()); i <= to; ++i) {
    const float value = history.value(curve_, i);
    if (direction * value > direction * best.value) best = {i, value};
  }
  return best;
}

void SwingFinder::step(const History& history, Point now, std::vector<Swing>& found) {
  if (std::isnan(now.value)) {
    if (last_ && history.time(now.frame) - history.time(*last_) > kLongestLapse)
      finish(history, found);
    return;
  }
  last_ = now.frame;
  if (!first_) first_ = now.frame, turn_ = latest_ = now;
  if (direction_ == 0) {
    if (now.value < turn_.value) turn_ = now;
    if (now.value > latest_.value) latest_ = now;
    if (latest_.value - turn_.value <= prominence_) return;
    direction_ = latest_.frame > turn_.frame ? 1 : -1;
    if (direction_ < 0) std::swap(turn_, latest_);
    earlier_ = furthest(history, *first_, turn_.frame, direction_);
    return;
  }
  const float further = direction_ * (now.value - latest_.value);
  if (further > 0) {
    latest_ = now;
    const float out = std::abs(turn_.value - earlier_.value);
    if (!is_offered_ && !(at_start_ && out < prominence_) &&
        std::abs(now.value - turn_.value) > kMostlyBack * out) {
      offer(history, {earlier_, turn_, latest_, false, false}, found);
      is_offered_ = true;
    }
  } else if (further < -prominence_) {
    offer(history, {earlier_, turn_, latest_, at_start_, false}, found);
    // A swing that starts at the first turning point may still have begun before the recording.
    at_start_ = turn_.frame == *first_;
    earlier_ = turn_, turn_ = latest_, latest_ = now;
    direction_ = -direction_, is_offered_ = false;
  }
}

void SwingFinder::finish(const History& history, std::vector<Swing>& found) {
  if (direction_ != 0) {
    offer(history, {earlier_, turn_, latest_, at_start_, latest_.frame + 2 >= *last_}, found);
    const Point end = furthest(history, latest_.frame, *last_, -direction_);
    offer(history, {turn_, latest_, end, false, true}, found);
  }
  *this = SwingFinder(*reader_, prominence_);
}

}  // namespace limbwise::measures
