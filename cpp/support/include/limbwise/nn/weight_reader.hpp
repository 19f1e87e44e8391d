#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "limbwise/nn/dense.hpp"

namespace limbwise::nn {

/// Reads the parts of a weight file in order: little-endian integers and half-precision layers.
class WeightReader {
 public:
  WeightReader(std::string_view bytes, std::string_view signature, std::uint32_t version);

  int integer(int least, int most);
  /// The next layer, which must take `inputs` values.
  Dense dense(int inputs);
  std::string_view take(std::size_t count);
  std::vector<float> float16s(std::size_t count);
  void expect_end() const;

 private:
  std::string_view rest_;
};

}  // namespace limbwise::nn
