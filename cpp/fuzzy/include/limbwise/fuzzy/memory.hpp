// A bounded, even sample of a stream, which stands in for all of it when rules change.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// Reservoir sampling (Vitter 1985): the n-th sample is kept with probability capacity / n.
/// Beside those it holds the latest two batches whole.
class Memory {
 public:
  static constexpr Index kBatch = 100;

  Memory(Index capacity, Index inputs, Index outputs)
      : capacity_(capacity), inputs_(0, inputs), targets_(0, outputs) {}

  void offer(const TableView& input, const TableView& target);
  /// Counts the samples held as drawn from this many.
  void set_seen(std::int64_t seen) { seen_ = std::max(seen_, seen); }
  /// The latest batch, and then new samples, take the place of these rows.
  void forget(const std::vector<Index>& rows);

  std::int64_t seen() const { return seen_; }
  Index count() const { return count_; }
  auto inputs() const { return inputs_.topRows(count_); }
  auto targets() const { return targets_.topRows(count_); }

  std::vector<Index> oldest_first() const;
  /// How many rows came before the last `samples`.
  Index older_than(Index samples) const;

  /// Whether a batch has just been completed, and another before it.
  bool has_batches() const { return offered_ >= 2 * kBatch && offered_ % kBatch == 0; }
  /// Then: the inputs and targets of the latest (0) or the one before (1).
  std::pair<TableView, TableView> batch(Index back) const;

 private:
  void store(Index row, const TableView& input, const TableView& target, std::int64_t arrival);

  Index capacity_, count_ = 0;
  std::int64_t seen_ = 0, offered_ = 0;
  Table inputs_, targets_, latest_inputs_, latest_targets_;
  std::vector<std::int64_t> arrivals_;  // of each row, counted as `offered_` is
  /// Arrivals and their rows, in order. Some rows have been taken by later ones since.
  std::vector<std::pair<std::int64_t, Index>> log_;
};

}  // namespace limbwise::fuzzy
