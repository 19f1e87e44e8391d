#pragma once

#include "limbwise/runtime/interruption.hpp"

namespace limbwise::runtime {

/// Checkpoints for a loop whose steps take less time than reading the clock.
class Pacer {
 public:
  void step() {
    if (++steps_ % 16384 == 0) checkpoint();
  }

 private:
  unsigned steps_ = 0;
};

}  // namespace limbwise::runtime
