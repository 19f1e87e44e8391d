#include "measures/src/swings.hpp"

#include <numeric>

namespace limbwise::measures {
namespace {

constexpr double kLongestLapse = 0.5;  // Seconds for which a curve may be unknown.
// Shares of the longer of the ways out and back.
constexpr float kLeastReturn = 0.45f, kMostlyBack = 0.7f, kWhole = 0.8f, kJustTurned = 0.05f;
constexpr double kQuickest = 0.28;  // Seconds. Anything quicker is the detector's slip.
constexpr float kPlateau = 0.12f;
constexpr float kLongestLook = 1.4f;  // Seconds into the rest.
constexpr float kLeastChange = 0.25f;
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
    return (history[i].curves[curve] - base) / (peak - base);
  };
  std::size_t frame = turn;
  const auto crossing = [&](float level) {
    while (frame != rest && !(share(frame) <= level)) frame += step;
    const double back = (level - share(frame)) / (share(frame - step) - share(frame));
    return std::lerp(history[frame].time, history[frame - step].time,
                     back > 0 && back < 1 ? back : 0);
  };
  if (rest == turn) return {history[turn].time, history[turn].time, turn};
  const double half = crossing(0.5f), tenth = crossing(0.1f), time = tenth + 0.69 * (tenth - half);
  while (frame != rest && step * (history[frame].time - time) < 0) frame += step;
  return {half, step * std::min(step * time, step * history[rest].time), frame};
}

}  // namespace

SwingFinder::Point SwingFinder::furthest(const History& history, std::size_t from, std::size_t to,
                                         float direction) const {
  Point best{from, -direction * INFINITY};
  for (std::size_t i = std::max(from, history.oldest()); i <= to; ++i) {
    const float value = history[i].curves[curve_];
    if (direction * value > direction * best.value) best = {i, value};
  }
  return best;
}

void SwingFinder::offer(const History& history, Point from, Point turn, Point to, bool at_start,
                        bool at_end, std::vector<Swing>& found) const {
  const float out = std::abs(turn.value - from.value), back = std::abs(turn.value - to.value);
  const float size = std::max(out, back);
  const bool lacks_start = at_start && out < kWhole * size,
             lacks_end = at_end && back < kWhole * size;
  if (!std::isfinite(size) || turn.frame <= history.oldest() ||
      out < (lacks_start ? kJustTurned : kLeastReturn) * size ||
      (!lacks_end && back < kLeastReturn * size)) {
    return;
  }
  const bool returns = back >= kJustTurned * size;
  const Edge start = edge_of(history, curve_, turn.frame, from.frame, turn.value, from.value);
  const Edge end =
      edge_of(history, curve_, turn.frame, returns ? to.frame : turn.frame, turn.value, to.value);
  if (!lacks_start && !lacks_end && end.rest - start.rest < kQuickest) return;
  // The pose where the curve lingers, and not one on the way: who rises from a seat leans first.
  const auto lingering = [&](std::size_t frame, int step, float level, float reach) {
    const double since = history[frame].time;
    std::size_t last = frame;
    while (last != (step < 0 ? history.oldest() : history.newest()) &&
           std::abs(history[last + step].curves[curve_] - level) < kPlateau * size &&
           std::abs(history[last].time - since) < reach) {
      last += step;
    }
    return last;
  };
  const Frame& first =
      history[std::midpoint(start.frame, lingering(start.frame, -1, from.value, kLongestLook))];
  const Frame& last =
      history[std::midpoint(end.frame, lingering(end.frame, 1, to.value, kLongestLook))];
  const Frame& furthest = history[std::midpoint(lingering(turn.frame, -1, turn.value, INFINITY),
                                                lingering(turn.frame, 1, turn.value, INFINITY))];
  FeatureMean ends;
  if (!lacks_start) ends.add(first.features);
  if (!lacks_end) ends.add(last.features);
  PoseFeatures rest = ends.mean();
  const PoseFeatures change = furthest.features - rest;
  const float moved = change.norm();
  const float opening = lacks_start || lacks_end ? 0 : (last.features - first.features).norm();
  if (moved < kLeastChange || opening > moved ||
      (last.place - first.place).norm() > kFurthestTravel)
    return;
  float lowest = INFINITY, highest = -INFINITY;
  for (std::size_t i = start.frame; i <= end.frame; i += 2) {
    const float height = history[i].curves.back() / kDegreesInLegLength;
    lowest = std::min(lowest, height), highest = std::max(highest, height);
  }
  rest.values[kHeight] = std::max(highest - lowest, 0.f);
  // Bisection finds the frame that is as far from the rest as from the turn.
  std::size_t near = lacks_start ? end.frame : start.frame, far = turn.frame;
  for (std::size_t middle; middle = std::midpoint(near, far), middle != near;) {
    const PoseFeatures& pose = history[middle].features;
    ((pose - ends.mean()).norm() < (pose - furthest.features).norm() ? near : far) = middle;
  }
  PoseFeatures bow = history[far].features - ends.mean();
  bow.values -= change.values / 2;
  const float base = out > back ? from.value : to.value;
  found.push_back({{start.rest, history[turn.frame].time, end.rest, lacks_start || lacks_end},
                   {rest, change, bow},
                   curve_,
                   turn.value - base,
                   start.far,
                   end.far,
                   returns,
                   std::abs(base) < std::abs(turn.value),
                   opening});
}

void SwingFinder::push(const History& history, std::vector<Swing>& found) {
  const Point now{history.newest(), history[history.newest()].curves[curve_]};
  if (std::isnan(now.value)) {
    if (last_ && history[now.frame].time - history[*last_].time > kLongestLapse)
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
      offer(history, earlier_, turn_, latest_, false, false, found);
      is_offered_ = true;
    }
  } else if (further < -prominence_) {
    offer(history, earlier_, turn_, latest_, at_start_, false, found);
    // A swing that starts at the first turning point may still have begun before the recording.
    at_start_ = turn_.frame == *first_;
    earlier_ = turn_, turn_ = latest_, latest_ = now;
    direction_ = -direction_, is_offered_ = false;
  }
}

void SwingFinder::finish(const History& history, std::vector<Swing>& found) {
  if (direction_ != 0) {
    offer(history, earlier_, turn_, latest_, at_start_, latest_.frame + 2 >= *last_, found);
    const Point end = furthest(history, latest_.frame, *last_, -direction_);
    offer(history, turn_, latest_, end, false, true, found);
  }
  *this = SwingFinder(curve_, prominence_);
}

}  // namespace limbwise::measures
