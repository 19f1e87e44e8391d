// One array in NumPy's .npy format.
#pragma once

#include <bit>
#include <cstring>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/storage/archive.hpp"

namespace limbwise::storage {

inline std::string_view piece(std::string_view bytes, std::size_t start, std::size_t size) {
  require(start <= bytes.size() && size <= bytes.size() - start, "the file is cut short");
  return bytes.substr(start, size);
}

template <class T>
T value_at(std::string_view bytes, std::size_t start) {
  static_assert(std::endian::native == std::endian::little);
  T value;
  std::memcpy(&value, piece(bytes, start, sizeof value).data(), sizeof value);
  return value;
}

Numbers npy_numbers(std::string_view bytes);
std::vector<std::string> npy_texts(std::string_view bytes);

}  // namespace limbwise::storage
