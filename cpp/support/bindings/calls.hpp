// Running the core from Python: without the GIL, within reach of Ctrl-C, and one thread at a time.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <cstdint>
#include <mutex>

#include "limbwise/runtime/interruption.hpp"

namespace limbwise::bindings {

/// Notes which thread hears signals, now and after every fork.
void watch_process();

/// While it lives, other Python threads run, and signal handlers run at the core's checkpoints.
class ReleasedGil {
 public:
  ReleasedGil();
  ~ReleasedGil();

 private:
  runtime::StopCheck signals_;
  PyThreadState* state_;
};

template <class Call>
auto without_gil(Call&& call) {
  const ReleasedGil released;
  return call();
}

/// Calls back into Python from within `without_gil`, on the same thread.
void with_gil(const std::function<void()>& call);

/// A lock that is awaited without the GIL. Where a mutex would wait for ever, it raises
/// RuntimeError: on the thread that holds it, and in a process forked while it was held.
class ForkSafeLock {
 public:
  bool try_lock();
  void lock();
  void unlock() { holder_ = 0; }

 private:
  std::atomic<std::uint64_t> holder_ = 0;
};

/// An object that changes, and that Python threads may share.
template <class Value>
class Shared {
 public:
  template <class... Arguments>
  explicit Shared(Arguments&&... arguments) : value_(std::forward<Arguments>(arguments)...) {}

  /// `call(value)`, without the GIL, once no other thread is using it.
  template <class Call>
  auto with(Call call) {
    const ReleasedGil released;
    const std::lock_guard lock(mutex_);
    return call(value_);
  }

  /// For reading what no call changes.
  const Value& constants() const { return value_; }

 private:
  Value value_;
  ForkSafeLock mutex_;
};

}  // namespace limbwise::bindings
