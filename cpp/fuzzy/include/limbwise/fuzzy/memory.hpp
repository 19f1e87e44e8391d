// A bounded, even sample of a stream, which stands in for all of it when rules change.
#pragma once

#include <cstdint>

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// Reservoir sampling (Vitter 1985): the n-th sample is kept with probability capacity / n.
class Memory {
 public:
  Memory(Index capacity, Index inputs, Index outputs)
      : capacity_(capacity), inputs_(0, inputs), targets_(0, outputs) {}

  void offer(const TableView& input, const TableView& target);
  /// Counts the samples held as drawn from this many.
  void set_seen(std::int64_t seen) { seen_ = std::max(seen_, seen); }

  std::int64_t seen() const { return seen_; }
  Index count() const { return count_; }
  auto inputs() const { return inputs_.topRows(count_); }
  auto targets() const { return targets_.topRows(count_); }

 private:
  Index capacity_, count_ = 0;
  std::int64_t seen_ = 0;
  Table inputs_, targets_;
};

}  // namespace limbwise::fuzzy
