#include "limbwise/fuzzy/memory.hpp"

#include "limbwise/nn/random.hpp"

namespace limbwise::fuzzy {

void Memory::offer(const TableView& input, const TableView& target) {
  ++seen_;
  const Index row =
      count_ < capacity_ ? count_++ : static_cast<Index>(nn::hash_index(seen_) % seen_);
  if (row >= capacity_) return;
  if (row >= inputs_.rows()) {
    const Index room = std::min(capacity_, 2 * row + 64);
    inputs_.conservativeResize(room, Eigen::NoChange);
    targets_.conservativeResize(room, Eigen::NoChange);
  }
  inputs_.row(row) = input;
  targets_.row(row) = target;
}

}  // namespace limbwise::fuzzy
