#include "limbwise/formats/amc.hpp"

#include <unordered_map>

#include "formats/src/text.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {

AmcFrames read_amc(std::string_view text, const std::vector<std::pair<std::string, int>>& bones) {
  std::unordered_map<std::string, std::pair<std::size_t, int>> columns_of;
  std::size_t width = 0;
  for (const auto& [name, count] : bones) {
    require(count >= 0 && count <= 1000, "a bone has from 0 to 1000 channels");
    columns_of[name] = {width, count};
    width += count;
  }

  AmcFrames frames;
  std::string name;
  std::size_t given = 0;
  bool all_whole = true;
  const char line_end = line_end_of(text);
  runtime::PeriodicCheckpoint checkpoints(256);
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = take_line(rest, line_end);
    const std::string_view word = take_word(line);
    if (word.empty() || word[0] == '#' || word[0] == ':') continue;
    if (is_digit(word[0]) && trimmed(line).empty()) {
      all_whole &= frames.numbers.empty() || given == width;
      given = 0;
      checkpoints.step();
      const std::size_t size = frames.values.size();
      if (size > 16 * text.size()) refuse(text, word, "the frames leave out nearly every bone");
      frames.values.resize(size + width);
      if (size) std::copy_n(&frames.values[size - width], width, &frames.values[size]);
      frames.numbers.push_back(number_at(text, word.data()));
      continue;
    }
    name.resize(word.size());
    std::ranges::transform(word, name.begin(), lower);
    const auto found = columns_of.find(name);
    if (found == columns_of.end()) {
      if (frames.numbers.empty()) continue;
      refuse(text, word, "the skeleton has no bone " + quoted(word));
    }
    if (frames.numbers.empty()) refuse(text, word, "a bone comes before the first frame's number");
    const auto [first, count] = found->second;
    double* values = frames.values.data() + frames.values.size() - width + first;
    int read = 0;
    for (auto value = take_word(line); !value.empty(); value = take_word(line), ++read) {
      if (read < count) values[read] = number_at(text, value.data());
    }
    if (read != count) {
      refuse(text, word,
             quoted(word) + " has " + std::to_string(read) + " values, but the skeleton gives it " +
                 std::to_string(count));
    }
    given += count;
  }
  require(!frames.numbers.empty(), "there are no frames");
  require(given >= width || !all_whole || frames.numbers.size() == 1,
          "the file is cut off in its last frame");
  return frames;
}

}  // namespace limbwise::formats
