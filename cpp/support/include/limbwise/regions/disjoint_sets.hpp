#pragma once

#include <algorithm>
#include <numeric>

#include "limbwise/regions/graph.hpp"

namespace limbwise::regions {

/// Union-find. A set is named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Label find(Label member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(Label a, Label b) {
    a = find(a), b = find(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  /// Each member's set, with the sets numbered from 0 in the order of their names.
  std::vector<Label> numbered() && {
    Label count = 0;
    for (std::size_t i = 0; i < parents_.size(); ++i) {
      parents_[i] = parents_[i] == Label(i) ? count++ : parents_[parents_[i]];
    }
    return std::move(parents_);
  }

 private:
  std::vector<Label> parents_;
};

}  // namespace limbwise::regions
