#pragma once

#include "limbwise/lift/block_tridiagonal.hpp"
#include "support/src/runtime/dispatch.hpp"

namespace limbwise::lift {

LIMBWISE_KERNEL(void eliminate(BandFrame* frames, long count))

}  // namespace limbwise::lift
