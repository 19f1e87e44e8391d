// Limbwise's own files: NumPy archives that name their format and version. See
// docs/reference/results.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace limbwise::storage {

inline constexpr std::uintmax_t kLargestFile = (std::uintmax_t{2} << 30) - 1;

/// The whole of a file, such as the lifting weights.
std::string read_file(const std::filesystem::path& path);

struct Numbers {
  std::vector<std::size_t> shape;
  std::vector<double> values;  ///< The last index changes fastest.
};

/// The arrays of a `.npz` file, uncompressed as Limbwise writes them. Damage throws `InputError`.
class Archive {
 public:
  explicit Archive(std::string bytes);

  /// Throws unless the file says that it is of this kind, such as "motion", and version.
  void expect(std::string_view kind, int version) const;

  /// An array of floats, whole numbers or booleans that has this many dimensions.
  Numbers numbers(const std::string& name, std::size_t dimensions) const;
  /// A single text, or a list of them, in UTF-8.
  std::vector<std::string> texts(const std::string& name) const;

 private:
  struct Entry {
    std::size_t start, size;
    std::uint32_t checksum;
  };
  std::string_view content(const std::string& name) const;

  std::string bytes_;
  std::map<std::string, Entry> entries_;
};

}  // namespace limbwise::storage
