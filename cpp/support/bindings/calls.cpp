#include "support/bindings/calls.hpp"

#include <thread>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace limbwise::bindings {
namespace {

using namespace std::chrono_literals;

std::atomic<unsigned long> main_thread = 0;
std::atomic<std::uint32_t> forks = 0, threads_seen = 0;

/// The number of forks that led to this process, and then a number for the thread.
std::uint64_t this_holder() {
  thread_local const std::uint32_t thread = ++threads_seen;
  return std::uint64_t{forks} << 32 | thread;
}

/// Once Python is shutting down, it unwinds any daemon thread that asks for the GIL, and unwinding
/// through C++ would abort the process. Such a thread sleeps here instead, until the process ends.
template <class Call>
[[gnu::noinline]] void or_sleep_until_exit(Call call) {
  struct Sleeper {
    bool unwinding = true;
    ~Sleeper() {
      while (unwinding) std::this_thread::sleep_for(1h);
    }
  } sleeper;
  call();
  sleeper.unwinding = false;
}

void run_signal_handlers() {
  if (PyThread_get_thread_ident() != main_thread) return;
  with_gil([] {
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
  });
}

}  // namespace

void watch_process() {
  const auto thread = pybind11::module_::import("threading").attr("main_thread")();
  main_thread = thread.attr("ident").cast<unsigned long>();
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] {
    ++forks;
    main_thread = PyThread_get_thread_ident();
  });
#endif
}

ReleasedGil::ReleasedGil() : signals_(run_signal_handlers), state_(PyEval_SaveThread()) {}

ReleasedGil::~ReleasedGil() {
  or_sleep_until_exit([&] { PyEval_RestoreThread(state_); });
}

void with_gil(const std::function<void()>& call) {
  std::exception_ptr failure;
  or_sleep_until_exit([&] {
    const PyGILState_STATE before = PyGILState_Ensure();
    try {
      call();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    PyGILState_Release(before);
  });
  if (failure) std::rethrow_exception(failure);
}

bool ForkSafeLock::try_lock() {
  const std::uint64_t self = this_holder();
  std::uint64_t holder = 0;
  if (holder_.compare_exchange_strong(holder, self)) return true;
  if (holder == self) {
    throw std::runtime_error("the object is in the middle of another call on this thread");
  }
  if (holder >> 32 != forks) {
    throw std::runtime_error(
        "a thread was changing the object when the process forked, so this copy cannot be used");
  }
  return false;
}

void ForkSafeLock::lock() {
  // A mutex could not be left in a forked process, nor its wait be interrupted.
  for (auto pause = 10us; !try_lock(); pause = std::min(2 * pause, 500us)) {
    std::this_thread::sleep_for(pause);
    runtime::checkpoint();
  }
}

}  // namespace limbwise::bindings
