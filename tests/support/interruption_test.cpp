// Stopping the core from C++. A task here never ends unless it is stopped.
#include "limbwise/runtime/interruption.hpp"

#include <atomic>
#include <cstdio>
#include <thread>

#include "limbwise/runtime/threads.hpp"

namespace {

using namespace limbwise::runtime;

struct Cancelled {};

template <class Call>
bool is_stopped(Call call) {
  const StopCheck stop([] { throw Cancelled(); }, std::chrono::milliseconds(1));
  try {
    call();
  } catch (const Cancelled&) {
    return true;
  }
  return false;
}

void for_ever() {
  while (true) checkpoint();
}

/// The caller has nothing left to do but wait for a helper.
void help_for_ever() {
  std::atomic<bool> helped = false;
  parallel_for(2, [&, caller = std::this_thread::get_id()](std::size_t) {
    if (std::this_thread::get_id() != caller) helped = true, for_ever();
    while (!helped) std::this_thread::yield();
  });
}

void shelter() {
  const Uninterrupted whole;
  parallel_for(4, [](std::size_t) { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
}

}  // namespace

int main() {
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) ++failures, std::printf("failed: %s\n", what);
  };
  for (const int count : {1, 4}) {
    set_threads(count);
    expect(is_stopped([] { parallel_for(9, [](std::size_t) { for_ever(); }); }), "within tasks");
    expect(is_stopped([] { parallel_for(SIZE_MAX / 2, [](std::size_t) {}); }), "between tasks");
    expect(!is_stopped(shelter), "an uninterrupted change runs to its end");
  }
  expect(is_stopped(help_for_ever), "while waiting for a helper");
  std::atomic<int> done = 0;
  parallel_for(100, [&](std::size_t) { ++done; });
  expect(done == 100, "a later call is not stopped");
  return failures;
}
