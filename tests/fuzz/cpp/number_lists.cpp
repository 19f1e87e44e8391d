#include "limbwise/formats/number_lists.hpp"

#include "harness.hpp"

void read(std::string_view bytes) {
  formats::NumberLists lists({"x", ""});
  lists.extract(bytes);
  for (std::size_t number = 1;; ++number) {  // It throws after the last.
    const auto& list = lists.list(number);
    expect(list.size > 0 && (!list.width || list.size % list.width == 0), "the rows are not whole");
    for (const double value : lists.values(list)) expect(!std::isinf(value), "a value is infinite");
  }
}
