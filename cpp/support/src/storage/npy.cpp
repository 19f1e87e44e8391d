#include "support/src/storage/npy.hpp"

#include <algorithm>
#include <charconv>

namespace limbwise::storage {
namespace {

constexpr std::size_t kMaxDimensions = 3, kMaxTexts = 100'000;
constexpr const char* kBadHeader = "an array's header is damaged";

struct Array {
  char kind;          // NumPy's letter for the type.
  std::size_t width;  // Bytes in an element.
  std::size_t count = 1;
  bool first_index_fastest;
  std::vector<std::size_t> shape;
  std::string_view data;
};

/// What stands between `opening` and the next `closing`.
std::string_view field(std::string_view header, std::string_view opening, char closing) {
  const std::size_t at = header.find(opening);
  require(at != header.npos, kBadHeader);
  header.remove_prefix(at + opening.size());
  return header.substr(0, header.find(closing));
}

/// Removes a size, and the comma after it, from `text`.
std::size_t take_size(std::string_view& text) {
  std::size_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  require(error == std::errc() && size <= kLargestFile, kBadHeader);
  text.remove_prefix(std::min(text.find_first_not_of(", ", end - text.data()), text.size()));
  return size;
}

Array parse(std::string_view bytes) {
  require(bytes.starts_with("\x93NUMPY\x01"), kBadHeader);
  const std::string_view header = piece(bytes, 10, value_at<std::uint16_t>(bytes, 8));
  Array array{};
  array.data = bytes.substr(10 + header.size());
  array.first_index_fastest = field(header, "'fortran_order': ", ',') == "True";

  std::string_view type = field(header, "'descr': '", '\'');
  require(type.size() > 2 && (type[0] == '<' || type[0] == '|'), "an array has an unknown type");
  array.kind = type[1];
  type.remove_prefix(2);
  array.width = take_size(type) * (array.kind == 'U' ? 4 : 1);

  for (std::string_view sizes = field(header, "'shape': (", ')'); !sizes.empty();) {
    array.shape.push_back(take_size(sizes));
    array.count *= array.shape.back();
    require(array.shape.size() <= kMaxDimensions && array.count <= kLargestFile, kBadHeader);
  }
  require(array.count * array.width == array.data.size(), "an array does not fill its shape");
  return array;
}

template <class T>
std::vector<double> values_of(const Array& array) {
  std::vector<double> values(array.count);
  for (std::size_t i = 0; i < array.count; ++i) {
    std::size_t place = i;
    if (array.first_index_fastest) {
      place = 0;
      for (std::size_t rest = i, axis = array.shape.size(); axis-- > 0; rest /= array.shape[axis]) {
        place = place * array.shape[axis] + rest % array.shape[axis];
      }
    }
    values[i] = static_cast<double>(value_at<T>(array.data, place * sizeof(T)));
  }
  return values;
}

std::string utf8(std::string_view code_points) {
  std::u32string text(code_points.size() / 4, 0);
  std::memcpy(text.data(), code_points.data(), code_points.size());
  text.resize(std::min(text.find(U'\0'), text.size()));
  const auto sound = [](char32_t c) { return c < 0xd800 || (c >= 0xe000 && c < 0x110000); };
  require(std::ranges::all_of(text, sound), "a text is not Unicode");
  const std::u8string converted = std::filesystem::path(text).u8string();
  return {converted.begin(), converted.end()};
}

}  // namespace

Numbers npy_numbers(std::string_view bytes) {
  const Array array = parse(bytes);
  const auto is = [&](char kind, std::size_t width) {
    return array.kind == kind && array.width == width;
  };
  if (is('f', 8)) return {array.shape, values_of<double>(array)};
  if (is('f', 4)) return {array.shape, values_of<float>(array)};
  if (is('i', 8)) return {array.shape, values_of<std::int64_t>(array)};
  if (is('i', 4)) return {array.shape, values_of<std::int32_t>(array)};
  require(is('b', 1) || is('u', 1), "an array of numbers has another type");
  return {array.shape, values_of<std::uint8_t>(array)};
}

std::vector<std::string> npy_texts(std::string_view bytes) {
  const Array array = parse(bytes);
  require(array.kind == 'U' && array.shape.size() <= 1, "a list of texts has another type");
  require(array.count <= kMaxTexts, "a list has over 100,000 texts");
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < array.count; ++i) {
    texts.push_back(utf8(array.data.substr(i * array.width, array.width)));
  }
  return texts;
}

}  // namespace limbwise::storage
