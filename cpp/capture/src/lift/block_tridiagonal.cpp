#include "limbwise/lift/block_tridiagonal.hpp"

#include "capture/src/lift/block_tridiagonal_kernel.hpp"

namespace limbwise::lift {

void solve_band(std::span<BandFrame> frames) {
  LIMBWISE_DISPATCH(eliminate)(frames.data(), std::ssize(frames));
}

}  // namespace limbwise::lift
