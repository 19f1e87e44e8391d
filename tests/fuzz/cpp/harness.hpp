// What the core's fuzzers share. Each defines `read`, which may throw only `InputError`.
#pragma once

#include <sys/time.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"
#include "limbwise/runtime/vector_level.hpp"

using namespace limbwise;

void read(std::string_view bytes);

inline void expect(bool holds, const char* otherwise) {
  if (holds) return;
  std::fprintf(stderr, "wrong result: %s\n", otherwise);
  std::abort();
}

inline bool all_finite(const auto& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // The patience is in processor time, so that a busy machine raises no false alarm.
  std::signal(SIGPROF, [](int) { std::abort(); });
  const itimerval patience{{}, {20, 0}};
  setitimer(ITIMER_PROF, &patience, nullptr);

  static const auto levels = runtime::vector_levels();
  unsigned sum = 0;
  for (std::size_t i = 0; i < size; i += 1 + size / 64) sum += data[i];
  runtime::set_vector_level(levels[sum % levels.size()]);
  runtime::set_threads(1);
  try {
    read({reinterpret_cast<const char*>(data), size});
  } catch (const InputError&) {
  }
  return 0;
}
