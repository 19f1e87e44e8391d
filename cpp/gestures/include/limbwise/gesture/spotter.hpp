// Temporal action detection, in a recording or a live stream. Sliding windows of many lengths are
// judged by a network, or without one compared with the examples. The classifier names the likely
// ones, and non-maximum suppression keeps the best of those that overlap.
#pragma once

#include "limbwise/gesture/model.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::gesture {

struct Event {
  int label;
  Interval when;
  /// That a whole gesture is there, times that it is this one.
  float confidence;
  /// The time in the stream at which the event was certain.
  double reported;
};

struct SpotOptions {
  float least_confidence = 0.5f;
  /// Less familiar movements give no event. By default, the model's own threshold.
  std::optional<float> least_familiarity;

  static void fields(auto& self, auto visit) {
    visit("min_confidence", self.least_confidence, Range{0, 1});
    visit("min_familiarity", self.least_familiarity, Range{0, 1});
  }
};

/// Events do not depend on how the stream is cut into pushes, and memory does not grow with it.
class Spotter {
 public:
  /// A window waits for this share of its length more. A network sees that much on each side.
  static constexpr double kContext = 0.2;

  /// The model must outlive the spotter.
  explicit Spotter(const Model& model, const SpotOptions& options = {});

  /// Takes the next frames, and returns the events that they settle. If it is interrupted, it
  /// has taken none of them.
  std::vector<Event> push(const Clip& frames);
  /// Ends the stream and returns the last events. Another stream may follow.
  std::vector<Event> finish();

 private:
  struct Window {
    Interval when;
    float completeness = 0;
    float doubt = 0;  // that it is the first part of a longer gesture
    float score = 0;  // among its competitors; 0 if it is no candidate
    Verdict verdict{};
    double ready() const { return when.widened(kContext).end; }
  };

  std::vector<Event> take(const Clip& frames);
  bool shows_body(const Clip& frames, std::size_t frame) const;
  Clip frames_until(double time) const;
  void examine(Window& window) const;
  void examine_by_network(const Clip& clip, Window& window) const;
  float completeness(const Exemplars::Match& match) const;
  Window refined(Window window) const;
  std::vector<Window> windows_until(double time);
  void advance(double time, std::vector<Event>& events);
  void propose(const Window& window);
  void settle(double time, std::vector<Event>& events);
  void end_run(std::vector<Event>& events);

  const Model* model_;
  SpotOptions options_;
  std::vector<double> lengths_;
  double last_time_ = -INFINITY;

  // In a run, the body is never long out of sight. Its times count from `origin_`.
  double origin_ = 0;
  double taken_until_ = -INFINITY;        // the end of the last window that won
  double last_end_ = 0, settled_at_ = 0;  // of the last event
  std::vector<double> times_, positions_;
  std::vector<long> next_window_;  // for each length
  std::vector<Window> candidates_;
};

}  // namespace limbwise::gesture
