// Between Eigen's types and those of the formulas, which are the same doubles in memory.
#pragma once

#include <cstring>

#include "body/src/frame_formulas.hpp"
#include "limbwise/body/model.hpp"

namespace limbwise::body::lanes {
namespace {

static_assert(sizeof(Joints<double>) == sizeof(Pose));
static_assert(sizeof(Segments<Frame<double>>) == sizeof(Frames));

/// The first doubles of `from`.
template <class To, class From>
To as(const From& from) {
  static_assert(sizeof(To) <= sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof to);
  return to;
}

}  // namespace
}  // namespace limbwise::body::lanes
