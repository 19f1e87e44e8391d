#include "limbwise/runtime/interruption.hpp"

#include <utility>

namespace limbwise::runtime {
namespace {

using Clock = std::chrono::steady_clock;

thread_local StopCheck* innermost = nullptr;

}  // namespace

StopCheck::StopCheck(std::function<void()> check, std::chrono::milliseconds interval)
    : check_(std::move(check)),
      interval_(interval),
      due_(Clock::now() + interval),
      outer_(std::exchange(innermost, this)) {}

StopCheck::~StopCheck() { innermost = outer_; }

Uninterrupted::Uninterrupted() : outer_(std::exchange(innermost, nullptr)) {}

Uninterrupted::~Uninterrupted() { innermost = outer_; }

void checkpoint() {
  StopCheck* const stop = innermost;
  if (!stop || Clock::now() < stop->due_) return;
  const Uninterrupted checking;  // The check itself may call the core.
  stop->check_();
  stop->due_ = Clock::now() + stop->interval_;
}

}  // namespace limbwise::runtime
