// An example to look for, and what a step of the series costs against it.
#pragma once

#include <bitset>

#include "limbwise/search/series.hpp"

namespace limbwise::search {

inline constexpr double kLongestQuery = 600;  ///< Seconds.

/// A choice among a descriptor's parts.
using Parts = std::bitset<kParts>;
inline constexpr Parts kWholeBody{(1 << kParts) - 1};

enum class Weighting {
  /// For ranking. If the query's legs move, they count most, since people hold their arms as they
  /// like, and a moment counts for more the further it is from standing still. If they rest, the
  /// arms count most, since people stand as they like.
  kDistinctive,
  /// Directions and velocity count alike at every moment, and nothing else counts. This suits a
  /// fixed limit on the distance. A single pose is always compared so.
  kEven,
};

inline constexpr int kEvenWeight = 4;

class Query {
 public:
  /// Of the `chosen` parts, those that the steps mostly lack are not compared. Shorter gaps hold
  /// the last direction seen.
  explicit Query(std::span<const Descriptor> steps, Parts chosen = kWholeBody,
                 Weighting weighting = Weighting::kDistinctive);
  Query(body::Times times, std::span<const body::Pose> poses, Parts chosen = kWholeBody,
        Weighting weighting = Weighting::kDistinctive);

  /// One frame as a query, or nothing if it shows no torso or none of the chosen parts.
  static std::optional<Query> of_pose(const body::Pose& pose, Parts chosen = kWholeBody);

  Query mirrored() const;
  Query with(Weighting weighting) const { return Query(steps_, parts_, weighting); }

  std::span<const Step> rows() const { return rows_; }
  Parts parts() const { return parts_; }
  /// For each dimension; zero if it is not compared.
  const Step& weights() const { return weights_; }
  /// For each row. Their mean is 1.
  std::span<const float> row_weights() const { return row_weights_; }

  /// The weighted squared distance between a row and a step.
  float cost(std::size_t row, const Step& step) const;
  /// An alignment's cost as the weighted root mean square difference in direction, in degrees.
  double distance(double cost) const;
  /// The inverse of `distance`.
  double cost_at(double distance) const;

 private:
  int square_distance(const Step& a, const Step& b) const;
  void weigh_dimensions(double legs_moving);
  void weigh_rows(double legs_moving);

  std::vector<Descriptor> steps_;
  std::vector<Step> rows_;
  std::vector<float> row_weights_;
  Parts parts_;
  Weighting weighting_;
  Step weights_{};
  int direction_weights_ = 0;  // Their sum.
};

/// The query, and with `mirror` its mirror image after it.
std::vector<Query> sides_of(const Query& query, bool mirror);

/// How well any side fits the best of a few of the stretch's poses, each held still. A match that
/// is no nearer than this resembles the query in posture only.
double distance_if_still(std::span<const Query> sides, std::span<const Step> stretch);

}  // namespace limbwise::search
