#pragma once

#include "limbwise/body/skeleton.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {

inline std::span<const body::Pose> poses_of(const Array<double>& positions,
                                            py::ssize_t count = kAny) {
  return rows<body::Pose>(positions, "positions", {count, body::kJoints, 3});
}

/// `call(times, poses)`, without the GIL.
auto with_motion(const Array<double>& times, const Array<double>& positions, auto call) {
  const auto seconds = timestamps(times);
  const auto poses = poses_of(positions, times.size());
  return without_gil([&] { return call(seconds, poses); });
}

}  // namespace limbwise::bindings
