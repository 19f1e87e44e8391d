#pragma once

#include "limbwise/body/skeleton.hpp"
#include "support/bindings/arrays.hpp"

namespace limbwise::bindings {

inline std::span<const body::Pose> poses_of(const Array<double>& positions,
                                            py::ssize_t count = kAny) {
  return rows<body::Pose>(positions, "positions", {count, body::kJoints, 3});
}

}  // namespace limbwise::bindings
