#include "limbwise/nn/weight_reader.hpp"

#include <Eigen/Core>
#include <bit>
#include <cstring>
#include <limits>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::nn {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr int kWidestLayer = 8192;

}  // namespace

WeightReader::WeightReader(std::string_view bytes, std::string_view signature,
                           std::uint32_t version)
    : rest_(bytes) {
  require(bytes.starts_with(signature), "not a Limbwise weight file of the right kind");
  take(signature.size());
  require(integer(0, std::numeric_limits<int>::max()) == static_cast<int>(version),
          "the weight file is from another version of Limbwise");
}

std::string_view WeightReader::take(std::size_t count) {
  require(count <= rest_.size(), "the weight file is cut off");
  const auto taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

int WeightReader::integer(int least, int most) {
  std::int32_t value;
  std::memcpy(&value, take(sizeof value).data(), sizeof value);
  require(value >= least && value <= most, "the weight file's layers do not fit together");
  return value;
}

std::vector<float> WeightReader::float16s(std::size_t count) {
  const char* bytes = take(2 * count).data();
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::uint16_t bits;
    std::memcpy(&bits, bytes + 2 * i, 2);
    require((bits & 0x7c00) != 0x7c00, "the weight file holds a value that is not finite");
    values[i] = Eigen::numext::bit_cast<Eigen::half>(bits);
  }
  return values;
}

Dense WeightReader::dense(int inputs) {
  const std::size_t outputs = integer(1, kWidestLayer);
  const auto weights = float16s(outputs * integer(inputs, inputs));
  return {weights, float16s(outputs)};
}

void WeightReader::expect_end() const {
  require(rest_.empty(), "the weight file goes on after its last layer");
}

}  // namespace limbwise::nn
