#include "limbwise/lift/block_tridiagonal.hpp"

#include "support/src/runtime/dispatch.hpp"

namespace limbwise::lift {

LIMBWISE_KERNEL(void eliminate(BandFrame* frames, long count))

void solve_band(std::span<BandFrame> frames) {
  LIMBWISE_DISPATCH(eliminate)(frames.data(), std::ssize(frames));
}

}  // namespace limbwise::lift
