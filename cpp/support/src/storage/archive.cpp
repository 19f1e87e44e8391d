// The ZIP reader is ours, since PyPI has no zip library to build with, nor a zlib for Windows.
#include "limbwise/storage/archive.hpp"

#include <array>
#include <fstream>

#include "support/src/storage/npy.hpp"

namespace limbwise::storage {
namespace {

using std::uint16_t;
using std::uint32_t;

// The sizes of a zip file's records, without their names and extras.
constexpr std::size_t kEndRecord = 22, kListedEntry = 46, kLocalHeader = 30;
constexpr const char* kNoArchive = "the file is damaged or not a NumPy archive";

constexpr std::array<uint32_t, 256> kCrcOfByte = [] {
  std::array<uint32_t, 256> table{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    table[byte] = crc;
  }
  return table;
}();

[[maybe_unused]] uint32_t crc32(std::string_view bytes) {
  uint32_t crc = ~0u;
  for (unsigned char byte : bytes) crc = crc >> 8 ^ kCrcOfByte[(crc ^ byte) & 0xff];
  return ~crc;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("cannot read " + path.string() + ": " + error.message());
  if (size > kLargestFile) throw InputError(path.string() + " is over 2 GB");
  std::string bytes(size, 0);
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), size)) {
    throw InputError("cannot read " + path.string());
  }
  return bytes;
}

Archive::Archive(std::string bytes) : bytes_(std::move(bytes)) {
  require(bytes_.size() <= kLargestFile, "the file is over 2 GB");
  require(bytes_.size() >= kEndRecord, kNoArchive);
  const std::string_view end = piece(bytes_, bytes_.size() - kEndRecord, kEndRecord);
  require(end.starts_with("PK\5\6"), kNoArchive);

  std::size_t at = value_at<uint32_t>(end, 16);
  for (int left = value_at<uint16_t>(end, 10); left > 0; --left) {
    const std::string_view listed = piece(bytes_, at, kListedEntry);
    require(listed.starts_with("PK\1\2"), kNoArchive);
    require(value_at<uint16_t>(listed, 10) == 0,
            "the archive is compressed; read it and write it again with Limbwise");
    const std::string_view name = piece(bytes_, at + kListedEntry, value_at<uint16_t>(listed, 28));
    std::size_t start = value_at<uint32_t>(listed, 42);
    const std::string_view local = piece(bytes_, start, kLocalHeader);
    start += kLocalHeader + value_at<uint16_t>(local, 26) + value_at<uint16_t>(local, 28);
    entries_[std::string(name)] = {start, value_at<uint32_t>(listed, 24),
                                   value_at<uint32_t>(listed, 16)};
    at += kListedEntry + name.size() + value_at<uint16_t>(listed, 30) +
          value_at<uint16_t>(listed, 32);
  }
}

std::string_view Archive::content(const std::string& name) const {
  const auto found = entries_.find(name + ".npy");
  if (found == entries_.end()) throw InputError("the file has no array '" + name + "'");
  const std::string_view bytes = piece(bytes_, found->second.start, found->second.size);
// A fuzzer would never get past the checksum.
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  if (crc32(bytes) != found->second.checksum) throw InputError("'" + name + "' is damaged");
#endif
  return bytes;
}

void Archive::expect(std::string_view kind, int version) const {
  const std::string format = "limbwise-" + std::string(kind);
  if (!entries_.contains("format.npy") || texts("format") != std::vector{format}) {
    throw InputError("not a Limbwise " + std::string(kind) + " file");
  }
  require(numbers("version", 0).values[0] == version, "its format version needs a newer Limbwise");
}

Numbers Archive::numbers(const std::string& name, std::size_t dimensions) const {
  Numbers found = npy_numbers(content(name));
  if (found.shape.size() != dimensions) throw InputError("'" + name + "' has the wrong shape");
  return found;
}

std::vector<std::string> Archive::texts(const std::string& name) const {
  return npy_texts(content(name));
}

}  // namespace limbwise::storage
