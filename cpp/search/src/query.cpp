#include "limbwise/search/query.hpp"

#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::search {
namespace {

constexpr Parts kDirectionParts{(1 << kDirections) - 1};
constexpr int kStillPoses = 7;

// Of the parts, then of a foot's speed and of an elbow's bend. They were chosen for the precision
// of searching other people's takes; see benchmarks/search_accuracy.py.
using Weights = std::array<int, kParts + 2>;
constexpr Weights kIfLegsMove = {3, 3, 1, 1, 4, 4, 8, 8, 2, 10, 5, 3};
constexpr Weights kIfLegsRest = {4, 4, 4, 4, 1, 1, 1, 1, 2, 4, 0, 4};
// The variance of a thigh's or shank's direction at which both count alike: about 7 degrees.
constexpr double kRestlessLegs = 0.015 * kUnit * kUnit;
// A row counts by its squared distance from standing still, plus this.
constexpr double kStandingWeight = 0.1 * kEvenWeight * kUnit * kUnit;

constexpr int kLeftForearmPart = 2, kLeftThighPart = 4, kLeftShankPart = 6;

/// The parts without which a dimension is not compared.
Parts parts_behind(int dimension) {
  const int side = dimension % 2;
  if (dimension < kLeftFootSpeed) return Parts().set(dimension / 3);
  if (dimension < kLeftElbowBend) return Parts().set(kLeftShankPart + side).set(kVelocityPart);
  return Parts().set(side).set(kLeftForearmPart + side);
}

/// From 0 to 1, by the mean variance of thighs and shanks.
double movement_of_legs(std::span<const Step> rows) {
  const std::int64_t count = rows.size();
  std::int64_t scatter = 0;
  for (int d = 3 * kLeftThighPart; d < 3 * kTrunkPart; ++d) {
    std::int64_t sum = 0, squares = 0;
    for (const Step& row : rows) sum += row.values[d], squares += row.values[d] * row.values[d];
    scatter += count * squares - sum * sum;
  }
  const double ratio = scatter / (4.0 * count * count) / kRestlessLegs;
  return ratio * ratio / (1 + ratio * ratio);
}

bool mostly_shows(std::span<const Descriptor> steps, int dimension) {
  const auto shows = [&](const Descriptor& step) { return std::isfinite(step[dimension]); };
  return 2 * std::ranges::count_if(steps, shows) > std::ssize(steps);
}

/// Fills each gap with the last value seen, or at the start with the first.
void hold_through_gaps(std::span<Descriptor> steps, int dimension) {
  const auto shows = [&](const Descriptor& step) { return std::isfinite(step[dimension]); };
  float latest = (*std::ranges::find_if(steps, shows))[dimension];
  for (Descriptor& step : steps) step[dimension] = latest = shows(step) ? step[dimension] : latest;
}

Parts mostly_shown(std::span<const Descriptor> steps) {
  Parts parts;
  for (int part = 0; part < kParts; ++part) parts[part] = mostly_shows(steps, 3 * part);
  return parts;
}

std::vector<Descriptor> joined(const std::vector<Passage>& passages) {
  std::vector<Descriptor> steps;
  for (const Passage& passage : passages) {
    steps.insert(steps.end(), passage.steps.begin(), passage.steps.end());
  }
  return steps;
}

}  // namespace

Query::Query(std::span<const Descriptor> steps, Parts chosen, Weighting weighting)
    : steps_(steps.begin(), steps.end()),
      parts_(chosen & mostly_shown(steps)),
      weighting_(steps.size() > 1 ? weighting : Weighting::kEven) {
  require(steps.size() <= kLongestQuery * kRate + 1, "a query may last at most 10 minutes");
  require((parts_ & kDirectionParts).any(),
          "the query shows none of the parts to compare for most of its length");
  for (int d = 0; d < kDimensions; ++d) {
    if ((parts_behind(d) & ~parts_).none() && mostly_shows(steps, d)) {
      hold_through_gaps(steps_, d);
    } else {
      for (Descriptor& step : steps_) step[d] = NAN;
    }
  }
  rows_.resize(steps.size());
  std::ranges::transform(steps_, rows_.begin(), quantise);
  const double legs_moving = movement_of_legs(rows_);
  weigh_dimensions(legs_moving);
  weigh_rows(legs_moving);
}

Query::Query(body::Times times, std::span<const body::Pose> poses, Parts chosen,
             Weighting weighting)
    : Query(joined(describe(times, poses)), chosen, weighting) {}

void Query::weigh_dimensions(double legs_moving) {
  for (int d = 0; d < kDimensions; ++d) {
    if (std::isnan(steps_[0][d])) continue;
    const int k = d < kLeftFootSpeed ? d / 3 : kParts + (d >= kLeftElbowBend);
    const int even = k < kParts ? kEvenWeight : 0;
    const int distinctive = std::lround(std::lerp(kIfLegsRest[k], kIfLegsMove[k], legs_moving));
    weights_.values[d] = weighting_ == Weighting::kEven ? even : distinctive;
  }
  for (int part = 0; part < kDirections; ++part) direction_weights_ += weights_.values[3 * part];
}

void Query::weigh_rows(double legs_moving) {
  row_weights_.assign(rows_.size(), 1);
  if (weighting_ == Weighting::kEven) return;
  Step standing{};
  for (int part = 0; part < kDirections; ++part) {
    standing.values[3 * part + 1] = part == kTrunkPart ? kUnit : -kUnit;
  }
  std::int64_t sum = 0;
  for (const Step& row : rows_) sum += square_distance(row, standing);
  const double mean = static_cast<double>(sum) / rows_.size() + kStandingWeight;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double telling = (square_distance(rows_[i], standing) + kStandingWeight) / mean;
    row_weights_[i] = std::lerp(1.0, telling, legs_moving);
  }
}

std::optional<Query> Query::of_pose(const body::Pose& pose, Parts chosen) {
  const auto step = describe(pose);
  if (!step || (mostly_shown({&*step, 1}) & chosen & kDirectionParts).none()) return std::nullopt;
  return Query({&*step, 1}, chosen);
}

Query Query::mirrored() const {
  std::vector<Descriptor> steps;
  std::ranges::transform(steps_, std::back_inserter(steps), search::mirrored);
  return Query(steps, kWholeBody, weighting_);
}

int Query::square_distance(const Step& a, const Step& b) const {
  int sum = 0;
  for (int d = 0; d < kStepBytes; ++d) {
    const std::int16_t difference = a.values[d] - b.values[d];
    sum += static_cast<std::int16_t>(weights_.values[d] * difference) * difference;
  }
  return sum;
}

float Query::cost(std::size_t row, const Step& step) const {
  return row_weights_[row] * square_distance(rows_[row], step);
}

double Query::distance(double cost) const { return std::sqrt(cost / cost_at(1)); }

double Query::cost_at(double distance) const {
  const double length = kUnit * distance / body::kDegrees;
  return length * length * rows_.size() * direction_weights_;
}

std::vector<Query> sides_of(const Query& query, bool mirror) {
  std::vector<Query> sides{query};
  if (mirror) sides.push_back(query.mirrored());
  return sides;
}

double distance_if_still(std::span<const Query> sides, std::span<const Step> stretch) {
  require(!stretch.empty(), "the stretch has no steps");
  double least = INFINITY;
  for (int i = 0; i < kStillPoses; ++i) {
    Step still = stretch[i * (stretch.size() - 1) / (kStillPoses - 1)];
    std::fill(&still.values[3 * kVelocityPart], &still.values[kLeftElbowBend], 0);
    for (const Query& side : sides) {
      double cost = 0;
      for (std::size_t row = 0; row < side.rows().size(); ++row) cost += side.cost(row, still);
      least = std::min(least, side.distance(cost));
    }
  }
  return least;
}

}  // namespace limbwise::search
