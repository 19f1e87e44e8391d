#include "limbwise/fuzzy/memory.hpp"

#include <algorithm>

#include "limbwise/nn/random.hpp"

namespace limbwise::fuzzy {

void Memory::offer(const TableView& input, const TableView& target) {
  latest_inputs_.resize(2 * kBatch, input.cols());
  latest_targets_.resize(2 * kBatch, target.cols());
  latest_inputs_.row(offered_ % (2 * kBatch)) = input;
  latest_targets_.row(offered_ % (2 * kBatch)) = target;
  ++seen_;
  const Index row = count_ < capacity_ ? count_ : static_cast<Index>(nn::hash_index(seen_) % seen_);
  if (row < capacity_) store(row, input, target, offered_);
  ++offered_;
}

void Memory::store(Index row, const TableView& input, const TableView& target,
                   std::int64_t arrival) {
  if (row >= inputs_.rows()) {
    const Index room = std::min(capacity_, 2 * row + 64);
    inputs_.conservativeResize(room, Eigen::NoChange);
    targets_.conservativeResize(room, Eigen::NoChange);
    arrivals_.resize(room);
  }
  inputs_.row(row) = input;
  targets_.row(row) = target;
  arrivals_[row] = arrival;
  count_ = std::max(count_, row + 1);
  log_.emplace_back(arrival, row);
  if (std::ssize(log_) < 2 * capacity_) return;
  std::erase_if(log_, [&](const auto& entry) { return arrivals_[entry.second] != entry.first; });
}

void Memory::forget(const std::vector<Index>& rows) {
  // They are marked as of the latest batch, whose rows go too and then come back whole.
  for (const Index row : rows) arrivals_[row] = offered_;
  const Index before = std::exchange(count_, 0), first = offered_ - kBatch;
  log_.clear();
  for (Index row = 0; row < before; ++row) {
    if (arrivals_[row] < first) store(count_, inputs_.row(row), targets_.row(row), arrivals_[row]);
  }
  const auto [inputs, targets] = batch(0);
  for (Index n = kBatch - 1; n >= 0 && count_ < capacity_; --n) {
    store(count_, inputs.row(n), targets.row(n), first + n);
  }
  std::ranges::sort(log_);
}

std::vector<Index> Memory::oldest_first() const {
  std::vector<Index> rows;
  for (const auto& [arrival, row] : log_) {
    if (arrivals_[row] == arrival) rows.push_back(row);
  }
  return rows;
}

Index Memory::older_than(Index samples) const {
  return std::count_if(arrivals_.begin(), arrivals_.begin() + count_,
                       [&](std::int64_t arrival) { return arrival < offered_ - samples; });
}

std::pair<TableView, TableView> Memory::batch(Index back) const {
  const Index first = (offered_ / kBatch + 1 + back) % 2 * kBatch;
  return {latest_inputs_.middleRows(first, kBatch), latest_targets_.middleRows(first, kBatch)};
}

}  // namespace limbwise::fuzzy
