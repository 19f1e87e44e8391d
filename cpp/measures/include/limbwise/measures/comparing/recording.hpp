// One side of a comparison. docs/methods/comparing.md explains the method.
#pragma once

#include <string>

#include "limbwise/body/segment_angles.hpp"

namespace limbwise::comparing {

inline constexpr int kRate = 30;  ///< Rows a second.

/// Degrees: `body::kClinicalNames`, then `body::kSegmentAngleNames`, as `body::motion_angles`
/// gives.
inline constexpr int kBasicAngles = body::kClinicalNames.size();
inline constexpr int kAngles = kBasicAngles + body::kSegmentAngleNames.size();

/// A value for each angle and row, one angle's whole curve after another. Angles are compared one
/// at a time, so each pass over a long recording then reads only its own part.
template <class Value>
struct AngleTable {
  std::span<Value> values;

  std::size_t rows() const { return values.size() / kAngles; }
  std::span<Value> operator[](int angle) const { return values.subspan(angle * rows(), rows()); }
};

template <class Value>
using BeforeAndAfter = std::array<Value, 2>;

/// `kWhole` is a movement that is compared once, from start to end.
enum class Cycle { kRepetition, kStride, kWhole };

struct Exercise {
  Cycle cycle;
  std::string lead;  ///< The angle that leads it, without its side; or "walk" or "run".
  std::string side;  ///< "left" or "right" if only that side works.

  bool operator==(const Exercise&) const = default;
};

/// The fractional rows at which a cycle starts, turns and ends.
using Marks = std::array<double, 3>;

/// A set of repetitions, or a walk's strides from one left heel strike to the next.
struct CycleSet {
  Exercise exercise;
  std::vector<Marks> cycles;
};

/// A motion at `kRate`. NaN is a gap.
struct Recording {
  std::span<const body::Pose> poses;
  AngleTable<const double> angles;
  /// With none, the recording is aligned as a whole, or by the other's repetitions.
  std::vector<CycleSet> sets = {};

  /// Throws unless the parts fit each other.
  void check() const;
};

}  // namespace limbwise::comparing
