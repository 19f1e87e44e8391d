#include "limbwise/runtime/threads.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::runtime {
namespace {

std::atomic<int> chosen_threads = 0;
thread_local bool inside_task = false;

int usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(std::thread::hardware_concurrency(), 1u));
}

/// One call of `parallel_for`, on several threads.
class Job {
 public:
  Job(std::size_t count, const std::function<void(std::size_t)>& task)
      : count_(count), task_(task) {}

  void run(std::size_t workers) {
    std::vector<std::thread> helpers;
    helpers.reserve(workers - 1);
    try {
      while (helpers.size() + 1 < workers) helpers.emplace_back([this] { help(); });
    } catch (const std::exception&) {
      // The system allows no more threads; those that started share the work.
    }
    work();
    attempt([&] { await(helpers.size()); });
    for (auto& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{10};

  /// Ends a helper's task once the job has failed.
  struct Abandoned {};

  template <class Call>
  void attempt(Call call) {
    try {
      call();
    } catch (...) {
      next_ = count_;
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void work() {
    inside_task = true;
    attempt([&] {
      for (std::size_t i = next_++; i < count_; i = next_++) {
        checkpoint();
        task_(i);
      }
    });
    inside_task = false;
  }

  void help() {
    const auto follow_caller = [this] {
      if (failed_) throw Abandoned();
    };
    const StopCheck stop(follow_caller, kInterval);
    work();
    const std::lock_guard lock(mutex_);
    ++finished_;
    finishing_.notify_one();
  }

  /// Only the caller's thread can hear that it should stop, so it listens while it waits.
  void await(std::size_t helpers) {
    const auto all_finish = [&] {
      std::unique_lock lock(mutex_);
      return finishing_.wait_for(lock, kInterval, [&] { return finished_ == helpers; });
    };
    while (!failed_ && !all_finish()) checkpoint();
  }

  const std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable finishing_;
  std::size_t finished_ = 0;
};

}  // namespace

void set_threads(int count) {
  require(count >= 0 && count <= kMaxThreads, "threads must be from 0 (all cores) to 1024");
  chosen_threads = count;
}

int threads() {
  const int chosen = chosen_threads;
  return chosen > 0 ? chosen : usable_cores();
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
  const std::size_t workers = count < 2 || inside_task ? 1 : std::min<size_t>(threads(), count);
  if (workers > 1) return Job(count, task).run(workers);
  for (std::size_t i = 0; i < count; ++i) {
    checkpoint();
    task(i);
  }
}

void parallel_ranges(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& task) {
  parallel_for((count + piece - 1) / piece,
               [&](std::size_t i) { task(i * piece, std::min(count, (i + 1) * piece)); });
}

}  // namespace limbwise::runtime
