#include "search/src/subsequence_dtw_kernel.hpp"

#include "search/src/byte_lanes.hpp"

namespace limbwise::search::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr int kWords = kStepBytes / 4, kPairs = kBarrierByte / 2;  // Two dimensions each.

// A barrier costs this many times the infinite cost, so that no row's weight makes it passable.
constexpr float kBarrier = 1e4f;

struct Runs {
  BlockRun* runs;
  int count = 0;

  /// Blocks come in order.
  void add(int first, int end) {
    if (count == 0 || runs[count - 1].end < first) runs[count++].first = first;
    runs[count - 1].end = end;
  }
  const BlockRun* begin() const { return runs; }
  const BlockRun* end() const { return runs + count; }
};

void unpack(const AlignJob& job, int block) {
  Tile& tile = job.tiles[block];
  for (int lane = 0; lane < kBlock; lane += kFloatLanes) {
    Ints words[kWords], squares{};
    const Step* steps = job.steps + block * kBlock + lane;
    transpose_words(steps, sizeof(Step), words);
    words[kWords - 1] = gather_word(steps->values + kBoxBytes, sizeof(Step));
    std::int16_t* pairs = tile.values + lane * kStepBytes;
    LIMBWISE_UNROLL for (int w = 0; w < kWords; ++w, pairs += 4 * kFloatLanes) {
      const Shorts even = even_bytes(words[w]), odd = odd_bytes(words[w]);
      // The last word has only two dimensions, which make one pair.
      store(pairs, w < kWords - 1 ? even : (Shorts)(((Ints)even & 0xffff) | (Ints)odd << 16));
      store(pairs + 2 * kFloatLanes, odd);
      const Ints weights = splat_word(job.weights->values + 4 * w);
      squares += multiply_add_pairs(even * even_bytes(weights), even) +
                 multiply_add_pairs(odd * odd_bytes(weights), odd);
    }
    const Ints barrier = (words[kBarrierByte / 4] & 0xff << kBarrierByte % 4 * 8) != 0;
    store(tile.squares + lane,
          barrier ? splat(kBarrier * job.infinite_cost) : __builtin_convertvector(squares, Floats));
  }
  job.tile_ids[block] = job.weights_id;
}

/// Squared distances from some rows to `Vectors` vectors of steps, from step `first` on.
template <int Rows, int Vectors>
void measure_steps(const AlignJob& job, const PackedRow* rows, int first) {
  const std::int16_t* values[Vectors];
  Ints sums[Vectors][Rows];
  LIMBWISE_UNROLL for (int v = 0; v < Vectors; ++v) {
    const unsigned step = first + v * kFloatLanes;
    values[v] = job.tiles[step / kBlock].values + step % kBlock * kStepBytes;
    LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) sums[v][r] = rows[r].square + Ints{};
  }
  _Pragma("GCC unroll 3") for (int pair = 0; pair < kPairs; ++pair) {
    LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) {
      const Shorts query = (Shorts)splat_word(rows[r].values + 2 * pair);
      LIMBWISE_UNROLL for (int v = 0; v < Vectors; ++v) {
        sums[v][r] +=
            multiply_add_pairs(load_as<Shorts>(values[v] + 2 * pair * kFloatLanes), query);
      }
    }
  }
  LIMBWISE_UNROLL for (int v = 0; v < Vectors; ++v) {
    const unsigned step = first + v * kFloatLanes;
    const Floats squares = load(job.tiles[step / kBlock].squares + step % kBlock);
    LIMBWISE_UNROLL for (int r = 0; r < Rows; ++r) {
      store(job.distances[r] + step,
            (__builtin_convertvector(sums[v][r], Floats) + squares) * rows[r].weight);
    }
  }
}

/// Squared distances from each of a band's `count` rows to each step of a run.
template <int Rows>
void measure(const AlignJob& job, const PackedRow* rows, int count, BlockRun run) {
  if constexpr (Rows > 1) {
    if (count < Rows) return measure<Rows - 1>(job, rows, count, run);
  }
  for (int block = run.first; block < run.end; ++block) {
    if (job.tile_ids[block] != job.weights_id) unpack(job, block);
  }
  int step = run.first * kBlock;
  for (; step + 2 * kFloatLanes <= run.end * kBlock; step += 2 * kFloatLanes) {
    measure_steps<Rows, 2>(job, rows, step);
  }
  if (step < run.end * kBlock) measure_steps<Rows, 1>(job, rows, step);
}

void begin_alignments(const float* distances, Cells row, BlockRun run) {
  for (int j = run.first * kBlock; j < run.end * kBlock; ++j) {
    row.costs[j] = distances[j];
    row.starts[j] = j;
  }
}

/// `stay_penalty` is added to every stay: zero, or enough to rule it out.
void extend_alignments(const float* distances, Cells above, Cells row, BlockRun run, float penalty,
                       float stay_penalty) {
  for (int j = run.first * kBlock; j < run.end * kBlock; j += kFloatLanes) {
    const Floats stay = load(above.costs + j) + stay_penalty, step = load(above.costs + j - 1);
    const Floats skip = load(above.costs + j - 2), warp = fast_minimum(skip, stay) + penalty;
    const Ints warp_start =
        skip < stay ? load_as<Ints>(above.starts + j - 2) : load_as<Ints>(above.starts + j);
    store(row.starts + j, warp < step ? warp_start : load_as<Ints>(above.starts + j - 1));
    store(row.costs + j, fast_minimum(warp, step) + load(distances + j));
  }
}

/// Takes the runs from the row before `first_row` to the band's last row.
void align_band(const AlignJob& job, int first_row, const Runs& runs, Cells above, Cells below) {
  const int count = minimum(job.rows - first_row, kBand);
  for (const BlockRun run : runs) measure<kBand>(job, job.query + first_row, count, run);
  for (int r = 0; r < count; ++r) {
    const Cells row = r == count - 1 ? below : job.inner[r & 1];
    const float stay_penalty = (first_row + r) % job.max_compression == 0 ? job.infinite_cost : 0;
    for (const BlockRun run : runs) {
      row.costs[run.first * kBlock - 2] = row.costs[run.first * kBlock - 1] = job.infinite_cost;
      if (first_row + r == 0) {
        begin_alignments(job.distances[r], row, run);
      } else {
        extend_alignments(job.distances[r], above, row, run, job.penalty, stay_penalty);
      }
    }
    above = row;
  }
}

void clear(Cells row, const Runs& runs, float infinite_cost) {
  for (const BlockRun run : runs) {
    for (int j = run.first * kBlock; j < run.end * kBlock; j += kFloatLanes) {
      store(row.costs + j, splat(infinite_cost));
    }
  }
}

/// Whether a block, or one of the `lead` cells before it, costs at most `most`.
bool reaches(Cells row, int block, int lead, float most) {
  Floats least = load(row.costs + block * kBlock - lead);
  for (int lane = 0; lane < kBlock; lane += kFloatLanes) {
    least = minimum(least, load(row.costs + block * kBlock + lane));
  }
  return any(least <= most);
}

bool is_barrier(const AlignJob& job, int step) { return job.steps[step].values[kBarrierByte]; }

/// A band that starts in a block may spill into the next, unless its passage ends first. In short
/// clips that saves up to half of the work.
[[gnu::always_inline]] inline void enter(const AlignJob& job, int block, Runs& runs) {
  const int next = (block + 1) * kBlock;
  if (is_barrier(job, block * kBlock)) return;
  const bool spills = job.rows > 1 && block + 1 < job.blocks && !is_barrier(job, next - 1) &&
                      !is_barrier(job, next);
  runs.add(block, block + 1 + spills);
}

Runs first_runs(const AlignJob& job) {
  Runs runs{job.runs[0]};
  for (int at = 0; at < job.blocks; at += kFloatLanes) {
    if (!any(load(job.lower_bounds + at) <= job.limit)) continue;
    for (int block = at; block < minimum(at + kFloatLanes, job.blocks); ++block) {
      if (job.lower_bounds[block] > job.limit) continue;
      enter(job, block, runs);
      for (int j = 0; j < kBlock; j += 2) __builtin_prefetch(job.steps + block * kBlock + j);
    }
  }
  return runs;
}

int report(const AlignJob& job, Cells row, const Runs& runs, BlockEnds* ends) {
  int count = 0;
  for (const BlockRun run : runs) {
    for (int block = run.first; block < run.end; ++block) {
      if (!reaches(row, block, 0, job.limit)) continue;
      BlockEnds& found = ends[count++];
      const float* costs = row.costs + block * kBlock;
      __builtin_memcpy(found.costs, costs, sizeof found.costs);
      __builtin_memcpy(found.starts, row.starts + block * kBlock, sizeof found.starts);
      float least = costs[0];
      LIMBWISE_UNROLL for (int j = 1; j < kBlock; ++j) least = minimum(least, costs[j]);
      found.block = block;
      found.least = least;
    }
  }
  return count;
}

}  // namespace

int align_window(const AlignJob& job, BlockEnds* ends) {
  Runs earlier{job.runs[1]}, runs = first_runs(job);
  for (int band = 0;; ++band) {
    const Cells above = job.edges[~band & 1], below = job.edges[band & 1];
    align_band(job, band * kBand, runs, above, below);
    clear(above, earlier, job.infinite_cost);
    if ((band + 1) * kBand >= job.rows || runs.count == 0) {
      const int count = report(job, below, runs, ends);
      clear(below, runs, job.infinite_cost);
      return count;
    }
    const float* lower_bounds = job.lower_bounds + (band + 1L) * job.stride;
    Runs next{earlier.runs};
    for (const BlockRun run : runs) {
      for (int block = run.first; block < minimum(run.end + 1, job.blocks); ++block) {
        if (reaches(below, block, 2, job.limit - lower_bounds[block])) enter(job, block, next);
      }
    }
    earlier = runs;
    runs = next;
  }
}

}  // namespace limbwise::search::LIMBWISE_LEVEL
