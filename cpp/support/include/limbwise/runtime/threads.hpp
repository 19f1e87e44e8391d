#pragma once

#include <cstddef>
#include <functional>

namespace limbwise::runtime {

inline constexpr int kMaxThreads = 1024;

/// Sets how many threads a call may use; 0 means every core. Results do not depend on it.
void set_threads(int count);
int threads();

/// Calls `task(0)` to `task(count - 1)`, in any order, and rethrows the first exception.
/// No thread outlives the call, so the process may fork at any other time.
/// There is a `checkpoint` before each task.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// Calls `task(first, last)` over [0, count) in pieces of `piece` items.
void parallel_ranges(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& task);

/// Calls `task(i)` for each item, likewise in pieces.
void parallel_each(std::size_t count, std::size_t piece, auto task) {
  parallel_ranges(count, piece, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) task(i);
  });
}

}  // namespace limbwise::runtime
