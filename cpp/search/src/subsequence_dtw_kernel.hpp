// The exact pass, from the first band on. It follows only those blocks where the cost so far, plus
// the coarse pass's lower bound on the rest, is within the limit.
#pragma once

#include "search/src/lower_bound_kernel.hpp"

namespace limbwise::search {

/// A row times its dimensions' weights and -2, so that a product gives a squared distance. Each
/// full four dimensions are in the order 0, 2, 1, 3, as unpacking leaves them.
struct PackedRow {
  std::int16_t values[kStepBytes];
  std::int32_t square;
  float weight;
};

/// A block's steps, widened and laid out for vector loads, with their weighted squared lengths.
struct alignas(32) Tile {
  std::int16_t values[kBlock * kStepBytes];
  float squares[kBlock];
};

/// The best alignments that end in one block. Only costs within the limit are exact.
struct BlockEnds {
  int block;
  float least;
  float costs[kBlock];
  std::int32_t starts[kBlock];
};

struct BlockRun {
  int first, end;
};

/// A row of the table, with room for two cells before the first.
struct Cells {
  float* costs;
  std::int32_t* starts;
};

struct AlignJob {
  const Step* steps;  // The window's.
  int blocks;
  const PackedRow* query;
  int rows;
  const Step* weights;
  std::uint64_t weights_id;  // From 1 on; it rises whenever they change.
  const float* lower_bounds;
  int stride;
  float limit, penalty, infinite_cost;
  int max_compression;  // No row whose number is a multiple of this may stay.

  Tile* tiles;
  std::uint64_t* tile_ids;  // Of the weights that each tile was unpacked with, or 0.
  Cells edges[2];           // Between bands. Impossible everywhere before the call, and after it.
  Cells inner[2];
  float* distances[kBand];
  BlockRun* runs[2];
};

/// Writes the blocks that hold an end within the limit, in order, and returns their number.
LIMBWISE_KERNEL(int align_window(const AlignJob& job, BlockEnds* ends))

}  // namespace limbwise::search
