#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

namespace limbwise::regions {

/// A stable sort, in linear time, by a key from 0 to `keys - 1`.
template <class Item, class Key>
void counting_sort(const std::vector<Item>& items, std::vector<Item>& sorted, std::size_t keys,
                   Key key_of) {
  std::vector<std::uint32_t> starts(keys + 1);
  for (const Item& item : items) ++starts[key_of(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted.resize(items.size());
  for (const Item& item : items) sorted[starts[key_of(item)]++] = item;
}

}  // namespace limbwise::regions
