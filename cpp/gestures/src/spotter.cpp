#include "limbwise/gesture/spotter.hpp"

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::gesture {
namespace {

constexpr double kLengthRatio = 1.3;  // from one window length to the next
constexpr double kStride = 1. / 6;    // in window lengths
constexpr double kTolerated = 0.3;    // The share of a gesture that may overlap the next.
constexpr double kEasing = 0.1;       // A gesture starts before it clearly moves, and ends after.
constexpr float kMinCompleteness = 0.6f, kConfident = 0.95f;
// A whole beats an equally convincing part of it, by its duration and path to these powers.
constexpr float kLengthBonus = 0.1f, kTravelBonus = 0.25f, kNetworkLengthBonus = 0.2f;
// At this distance from every example, a window is as likely as not to hold no whole gesture.
constexpr float kIncomplete = 0.45f, kMostIncomplete = 0.7f;
constexpr double kRefinements[] = {0.12, 0.08, 0.04};  // steps, in window lengths
// How long a candidate waits for a better one, in typical gestures; and more the less sure it is.
constexpr double kPatience = 0.15, kPatienceWhenUnsure = 3;
constexpr float kDoubtInUnrest = 0.6f, kMostDoubt = 0.25f;
constexpr std::size_t kFramesAtOnce = 4096, kUninterruptedFrames = 32;

bool compete(Interval a, Interval b) {
  const double shared = std::min(a.end, b.end) - std::max(a.start, b.start);
  return shared > kTolerated * std::min(a.length(), b.length());
}

Exemplars::Match match_in(const Model& model, const Clip& clip, Interval window) {
  const auto poses = model.poses_in(clip, window);
  if (!poses) return {};
  return model.exemplars.nearest(model.exemplars.query(model.rig, *poses));
}

/// From 0 to 1: how much the movement goes on just outside a window, above all after it.
float unrest_around(const Model& model, const Clip& clip, Interval window) {
  const auto poses = model.poses_in(clip, window.widened(Spotter::kContext));
  if (!poses) return 0;
  const Trajectory path = trajectory_of(model.rig, *poses);
  const auto change = [&](int from, int to) {
    return (path.row(from) - path.row(to)).squaredNorm();
  };
  constexpr int kLast = kTrajectorySteps - 1;
  float inside = 1e-6f;
  for (int t = 2; t < kLast - 2; ++t) inside += change(t, t + 1) / (kLast - 4);
  const float outside = 0.2f * change(0, 1) + change(kLast - 1, kLast);
  return outside / (outside + inside);
}

/// Warping forgives idle ends, so the distance without it helps to place a window.
float misfit(const Exemplars::Match& match) { return 0.9f * match.warped + 0.1f * match.unwarped; }

float completeness_of(const Model& model, const Clip& clip, Interval window) {
  const auto poses = model.poses_in(clip, window.widened(Spotter::kContext));
  if (!poses) return 0;
  const auto& [view, network] = model.spotters.front();
  thread_local nn::Sequences image;
  thread_local nn::Pass pass;
  image.resize(1, kSteps, view.columns(model.rig));
  model.standardiser.draw(model.rig, *poses, view, image[0]);
  network.forward(image, pass);
  const std::span scores(pass.scores[0][0], model.classes() + 1);
  nn::softmax(scores);
  return 1 - scores.back();
}

}  // namespace

Spotter::Spotter(const Model& model, const SpotOptions& options)
    : model_(&model), options_(options) {
  check_fields(options);
  require(model.spots(),
          "the model cannot spot: it was trained without spotting, or on single poses");
  for (double length = model.longest; length >= model.shortest; length /= kLengthRatio) {
    lengths_.push_back(length);
  }
}

bool Spotter::shows_body(const Clip& frames, std::size_t frame) const {
  const auto seen = [&](int joint) { return frames.seen(frame, joint); };
  return std::ranges::any_of(model_->rig.sources, seen);
}

/// Up to the first frame at or after `time`: all that a live stream would have by then.
Clip Spotter::frames_until(double time) const {
  const std::size_t before = std::ranges::lower_bound(times_, time) - times_.begin();
  const std::size_t count = std::min(before + 1, times_.size());
  const int joints = model_->rig.clip_joints, axes = model_->rig.axes;
  return {{times_.data(), count}, {positions_.data(), count * joints * axes}, joints, axes};
}

/// It is more lenient for gestures whose examples differ more, and for a user who asks for less
/// familiar movements too, but never so much that stillness passes.
float Spotter::completeness(const Exemplars::Match& match) const {
  const float usual = model_->least_familiarity;
  const float asked = options_.least_familiarity.value_or(usual);
  const float own =
      std::clamp(1.25f * model_->exemplars.tolerances[match.label], kIncomplete, kMostIncomplete);
  return closeness(match.warped,
                   asked < usual ? std::lerp(kMostIncomplete, own, asked / usual) : own);
}

void Spotter::examine(Window& window) const {
  const Clip clip = frames_until(window.ready());
  if (!model_->spotters.empty()) return examine_by_network(clip, window);
  const Exemplars::Match match = match_in(*model_, clip, window.when);
  window.completeness = completeness(match);
  if (!(window.completeness >= kMinCompleteness)) return;
  const float length = static_cast<float>(window.when.length());
  // It can be a part only of a longer gesture, and that must end in time.
  const float room = std::max(model_->longest / Model::kSlowest - length, 0.f) / model_->typical;
  const float unrest = kDoubtInUnrest * unrest_around(*model_, clip, window.when);
  const float unsure = std::max(kConfident - window.completeness, 0.f);
  window.doubt = std::min(unsure + std::min<float>(unrest, room / kPatienceWhenUnsure), kMostDoubt);
  window.score = std::max(1 - misfit(match), 1e-3f) * std::pow(match.travelled, kTravelBonus) *
                 std::pow(length, kLengthBonus);
}

/// Windows lie on a coarse grid, so a winner's ends are moved to where it fits best. Then it is
/// named.
Spotter::Window Spotter::refined(Window window) const {
  const Clip clip = frames_until(window.ready());
  Exemplars::Match best = match_in(*model_, clip, window.when);
  const double length = window.when.length();
  for (double share : kRefinements) {
    for (double Interval::* end : {&Interval::start, &Interval::end}) {
      for (double direction : {-1, 1}) {
        Interval moved = window.when;
        moved.*end += direction * share * length;
        const Exemplars::Match match = match_in(*model_, clip, moved);
        if (!(misfit(match) < misfit(best))) continue;
        best = match, window.when = moved;
        break;
      }
    }
  }
  window.completeness = completeness(best);
  window.verdict = model_->predict(required_poses(*model_, clip, window.when));
  // The examples had their idle ends cut off, which warping cannot see.
  const Clip inside = clip.within(window.when);
  if (const auto poses = model_->poses_in(clip, model_->extent_of(inside))) {
    Verdict trimmed = model_->predict(*poses);
    if (trimmed.familiarity > window.verdict.familiarity) window.verdict = std::move(trimmed);
  }
  return window;
}

void Spotter::examine_by_network(const Clip& clip, Window& window) const {
  window.completeness = completeness_of(*model_, clip, window.when);
  if (!(window.completeness >= kMinCompleteness)) return;
  const auto poses = model_->poses_in(clip, window.when);
  if (!poses) return;
  window.doubt = std::max(kConfident - window.completeness, 0.f);
  window.verdict = model_->predict(*poses);
  const float length = static_cast<float>(window.when.length());
  window.score =
      window.completeness * window.verdict.familiarity * std::pow(length, kNetworkLengthBonus);
}

std::vector<Event> Spotter::push(const Clip& given) {
  model_->check(given);
  std::vector<double> storage;
  const Clip frames = model_->mended(given, storage);
  require(frames.times.front() > last_time_, "times must rise from each push to the next");
  if (frames.times.size() <= kUninterruptedFrames) {
    const runtime::Uninterrupted brief;
    return take(frames);
  }
  Spotter next = *this;
  std::vector<Event> events = next.take(frames);
  *this = std::move(next);
  return events;
}

std::vector<Event> Spotter::take(const Clip& frames) {
  last_time_ = frames.times.back();
  std::vector<Event> events;
  for (std::size_t i = 0; i < frames.times.size(); ++i) {
    if (!times_.empty() && frames.times[i] - origin_ - times_.back() > model_->typical / 2) {
      end_run(events);
    }
    if (!shows_body(frames, i)) continue;
    if (times_.empty()) {
      origin_ = frames.times[i];
      next_window_.assign(lengths_.size(), -1);
    }
    times_.push_back(frames.times[i] - origin_);
    positions_.insert(positions_.end(), frames.at(i, 0),
                      frames.at(i, 0) + frames.joints * frames.axes);
    if (i % kFramesAtOnce == kFramesAtOnce - 1) advance(times_.back(), events);
  }
  if (!times_.empty()) advance(times_.back(), events);
  return events;
}

std::vector<Event> Spotter::finish() {
  const runtime::Uninterrupted brief;
  std::vector<Event> events;
  if (!times_.empty()) end_run(events);
  last_time_ = -INFINITY;
  return events;
}

void Spotter::end_run(std::vector<Event>& events) {
  advance(INFINITY, events);
  times_.clear();
  positions_.clear();
  taken_until_ = -INFINITY;
  last_end_ = settled_at_ = 0;
}

/// The windows not yet tried that are ready by `time`, in that order.
std::vector<Spotter::Window> Spotter::windows_until(double time) {
  std::vector<Window> windows;
  for (std::size_t k = 0; k < lengths_.size(); ++k) {
    for (const double stride = kStride * lengths_[k];; ++next_window_[k]) {
      const double start = next_window_[k] * stride;
      const Window window{{start, start + lengths_[k]}};
      if (window.ready() > time || window.when.end > times_.back() + stride) break;
      windows.push_back(window);
    }
  }
  std::ranges::stable_sort(windows, {}, &Window::ready);
  return windows;
}

void Spotter::advance(double time, std::vector<Event>& events) {
  std::vector<Window> windows = windows_until(time);
  runtime::parallel_each(windows.size(), 32, [&](std::size_t i) { examine(windows[i]); });
  for (const Window& window : windows) {
    settle(window.ready(), events);
    if (window.score > 0) propose(window);
  }
  settle(time, events);

  const double needed = times_.back() - 3 * model_->longest;
  const auto old = std::ranges::lower_bound(times_, needed) - times_.begin();
  if (2 * old < std::ssize(times_)) return;
  positions_.erase(positions_.begin(),
                   positions_.begin() + old * (positions_.size() / times_.size()));
  times_.erase(times_.begin(), times_.begin() + old);
}

/// Of two candidates that clash, only the more convincing stays.
void Spotter::propose(const Window& window) {
  const auto competitor = [&](const Window& other) { return compete(other.when, window.when); };
  const auto beats = [&](const Window& other) {
    return competitor(other) && other.score >= window.score;
  };
  if (taken_until_ - window.when.start > kTolerated * window.when.length()) return;
  if (std::ranges::any_of(candidates_, beats)) return;
  std::erase_if(candidates_, competitor);
  candidates_.push_back(window);
}

/// Decides on the candidates that have waited long enough for a better one, earliest first.
void Spotter::settle(double time, std::vector<Event>& events) {
  while (!candidates_.empty()) {
    Window window = candidates_.front();
    // An unsure one may be the first part of a longer gesture, so it waits longer.
    const double due =
        window.ready() + model_->typical * (kPatience + kPatienceWhenUnsure * window.doubt);
    if (due >= time) return;
    candidates_.erase(candidates_.begin());
    settled_at_ = std::max(settled_at_, std::min(due, times_.back()));

    if (model_->spotters.empty()) window = refined(window);
    const Verdict& verdict = window.verdict;
    const float confidence = window.completeness * verdict.probabilities[verdict.label];
    const Interval whole = window.when.widened(kEasing);
    const Interval when{origin_ + std::max(whole.start, last_end_),
                        origin_ + std::min(whole.end, times_.back())};
    taken_until_ = window.when.end;
    const float least_familiarity = options_.least_familiarity.value_or(model_->least_familiarity);
    if (confidence < options_.least_confidence || verdict.familiarity < least_familiarity) continue;
    if (when.length() <= 0) continue;
    last_end_ = whole.end;
    events.push_back({verdict.label, when, confidence, origin_ + settled_at_});
  }
}

}  // namespace limbwise::gesture
