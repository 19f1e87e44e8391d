// An example to look for, and what a step of the series costs against it.
#pragma once

#include <bitset>

#include "limbwise/search/series.hpp"

namespace limbwise::search {

inline constexpr double kLongestQuery = 600;  ///< Seconds.

/// A choice among a descriptor's parts.
using Parts = std::bitset<kParts>;
inline constexpr Parts kWholeBody{(1 << kParts) - 1};

class Query {
 public:
  /// Of the `chosen` parts, those that the steps mostly lack are not compared. Shorter gaps hold
  /// the last direction seen.
  explicit Query(std::span<const Descriptor> steps, Parts chosen = kWholeBody);
  Query(body::Times times, std::span<const body::Pose> poses, Parts chosen = kWholeBody);

  /// One frame as a query, or nothing if it shows no torso or none of the chosen parts.
  static std::optional<Query> of_pose(const body::Pose& pose, Parts chosen = kWholeBody);

  Query mirrored() const;

  /// Zero in the dimensions that are not compared.
  std::span<const Step> rows() const { return rows_; }
  Parts parts() const { return parts_; }
  /// -1 in the dimensions that are compared, else 0.
  const Step& mask() const { return mask_; }

  /// The squared distance between a row and a step.
  int cost(std::size_t row, const Step& step) const;
  /// An alignment's cost as the root mean square difference in direction, in degrees.
  double distance(double cost) const;
  /// The inverse of `distance`.
  double cost_at(double distance) const;

 private:
  std::vector<Descriptor> steps_;
  std::vector<Step> rows_;
  Parts parts_;
  Step mask_{};
};

/// The query, and with `mirror` its mirror image after it.
std::vector<Query> sides_of(const Query& query, bool mirror);

/// How well any side fits the best of a few of the stretch's poses, each held still. A match that
/// is no nearer than this resembles the query in posture only.
double distance_if_still(std::span<const Query> sides, std::span<const Step> stretch);

}  // namespace limbwise::search
