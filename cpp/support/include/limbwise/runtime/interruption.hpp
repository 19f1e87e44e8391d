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
  static constexpr std::chrono::milliseconds kUsualInterval{100};

  explicit StopCheck(std::function<void()> check,
                     std::chrono::milliseconds interval = kUsualInterval);
  StopCheck(const StopCheck&) = delete;
  ~StopCheck();

 private:
  friend void checkpoint();
  std::function<void()> check_;
  std::chrono::milliseconds interval_;
  std::chrono::steady_clock::time_point due_;
  StopCheck* outer_;
};

/// While it lives, no check runs on this thread: for a short change that must not be left half
/// made.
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

}  // namespace limbwise::runtime
