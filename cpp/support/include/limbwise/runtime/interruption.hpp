// Stopping a long call from outside, as for Ctrl-C or a Cancel button.
#pragma once

#include <chrono>
#include <functional>

namespace limbwise::runtime {

/// While it lives, the core's calls on this thread run `check`, on this thread, about once an
/// `interval`. To stop the call, `check` throws; the call then throws the same.
///
///     const runtime::StopCheck stop([&] { if (cancelled) throw Cancelled(); });
///     const auto result = lift::lift(network, map, keypoints, options);
class StopCheck {
 public:
  static constexpr std::chrono::milliseconds kDefaultInterval{100};

  explicit StopCheck(std::function<void()> check,
                     std::chrono::milliseconds interval = kDefaultInterval);
  StopCheck(const StopCheck&) = delete;
  ~StopCheck();

 private:
  friend void checkpoint();
  std::function<void()> check_;
  std::chrono::milliseconds interval_;
  std::chrono::steady_clock::time_point due_;
  StopCheck* outer_;
};

/// While it lives, no check runs on this thread: for a short change that must be finished.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  StopCheck* outer_;
};

/// A place where a long loop may be stopped. It costs one reading of the clock.
void checkpoint();

/// For a loop whose steps take less time than that: a checkpoint at every `period`-th step.
class PeriodicCheckpoint {
 public:
  explicit PeriodicCheckpoint(unsigned period = 16384) : period_(period) {}
  void step() {
    if (++steps_ == period_) steps_ = 0, checkpoint();
  }

 private:
  unsigned period_, steps_ = 0;
};

}  // namespace limbwise::runtime
