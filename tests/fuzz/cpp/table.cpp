// The first three bytes choose the separator, the columns' number and their kinds.
#include "limbwise/formats/table.hpp"

#include "harness.hpp"

void read(std::string_view bytes) {
  using formats::CellKind;
  if (bytes.size() < 3) return;
  const auto byte = [&](int i) { return static_cast<unsigned char>(bytes[i]); };
  std::vector<CellKind> kinds, kept;
  for (int i = 0, choices = byte(2); i < byte(1) % 8; ++i, choices /= 3) {
    kinds.push_back(static_cast<CellKind>((choices + 1) % 3));
    if (kinds.back() != CellKind::kSkipped) kept.push_back(kinds.back());
  }
  const auto table =
      formats::read_table(bytes.substr(3), byte(1) / 64, ",;\t| "[byte(0) % 5], kinds);
  expect(table.values.size() == table.lines.size() * kept.size(), "the rows are not whole");
  for (std::size_t i = 0; i < table.values.size(); ++i) {
    const double value = table.values[i];
    expect(!std::isinf(value), "a value is infinite");
    expect(kept[i % kept.size()] == CellKind::kNumber || !(value >= table.words.size()), "no word");
  }
}
