// The frames of an Acclaim motion file.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace limbwise::formats {

struct AmcFrames {
  std::vector<double> numbers;
  /// (frame, channel), bone after bone. A bone that a frame leaves out keeps its last values.
  std::vector<double> values;
};

/// `bones` holds each bone's name, in lower case, and its number of channels.
AmcFrames read_amc(std::string_view text, const std::vector<std::pair<std::string, int>>& bones);

}  // namespace limbwise::formats
