#include "limbwise/formats/amc.hpp"

#include "harness.hpp"

void read(std::string_view bytes) {
  const auto frames = formats::read_amc(bytes, {{"root", 6}, {"knee", 1}, {"hip", 3}, {"toe", 0}});
  expect(frames.values.size() == 10 * frames.numbers.size(), "the frames are not whole");
  expect(all_finite(frames.values) && all_finite(frames.numbers), "a value is not finite");
}
