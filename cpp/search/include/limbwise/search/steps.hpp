// Descriptors as they are stored and compared: a byte a dimension. Costs are then whole numbers,
// the same on every processor. docs/reference/libraries.md gives these layouts as a file format.
#pragma once

#include <cstdint>

namespace limbwise::search {

/// Changes whenever a motion would give other bytes; stored features are then rebuilt.
inline constexpr int kFeatureVersion = 2;

inline constexpr int kUnit = 127;  ///< The length of a direction.
inline constexpr int kStepBytes = 36;
inline constexpr int kBoxBytes = 32;     ///< A box holds only a step's first bytes.
inline constexpr int kBarrierByte = 34;  ///< Not zero in a step that no alignment may use.
inline constexpr int kBlock = 8;         ///< Steps in a box.

/// A missing part is zero, which is equally far from every direction.
struct Step {
  std::int8_t values[kStepBytes];
};

/// The least and greatest of each dimension over some steps, plus 128.
struct Box {
  std::uint8_t low[kBoxBytes], high[kBoxBytes];
};

/// Where a passage's steps begin, and which seconds of which clip they cover.
struct PassageRecord {
  std::int64_t first, clip;
  double start, end;
};

}  // namespace limbwise::search
