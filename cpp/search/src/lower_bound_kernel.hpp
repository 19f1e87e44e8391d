// The coarse pass: warping bands of four query rows against blocks of eight steps, from the last
// band back. The gap between their boxes is never more than any row's distance to any step, so
// the table holds, for a band that starts in a block, a lower bound on the cost of all rows left.
#pragma once

#include "limbwise/search/steps.hpp"
#include "support/src/runtime/dispatch.hpp"

namespace limbwise::search {

/// Rows in a band. A band and the move after it advance by at most one block.
inline constexpr int kBand = kBlock / 2;

/// The most boxes that a kernel takes at a time.
inline constexpr int kBoxGroup = 8;

/// The weight of a band's first row, and the sum of the others'.
struct BandWeights {
  float first, later;
};

struct BoundJob {
  const Box* transposed;  // The window's boxes, from `transpose_boxes`.
  int blocks;
  const Box* bands;
  const BandWeights* band_weights;
  const std::int16_t* pair_weights;  // For each two of a box's dimensions; at most their own.
  int rows;
  float limit;       // Any value above this may stand for any other.
  float* table;      // Output: a row for each band, and one more.
  int stride;        // At least `blocks + 2 * kBoxGroup`.
  float* gaps;       // Scratch, `stride` long; never negative.
  int* live_groups;  // Likewise.
};

/// Lays boxes out for vector loads. `transposed` is aligned, and rounded up to a whole `kBoxGroup`.
LIMBWISE_KERNEL(void transpose_boxes(const Box* boxes, int count, Box* transposed))

/// False, with the table unfinished, as soon as no alignment can be within the limit.
LIMBWISE_KERNEL(bool bound_costs(const BoundJob& job))

/// Gives each transposed box the extent of the next as well, and so of all that a band can touch.
LIMBWISE_KERNEL(void widen_boxes(const Box* transposed, int count, Box* widened))

/// Raises the bounds of a finished table. Here `transposed` are widened boxes, and `bands` the
/// weighted means of the rows: squared distance from a box is convex, so the rows are on average no
/// nearer than their mean. This holds up for a fast query, whose bands' own boxes touch nearly
/// everything.
LIMBWISE_KERNEL(void tighten_costs(const BoundJob& job))

}  // namespace limbwise::search
