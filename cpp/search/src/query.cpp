#include "limbwise/search/query.hpp"

#include "limbwise/body/swing.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::search {
namespace {

constexpr Parts kDirectionParts{(1 << kDirections) - 1};
constexpr int kStillPoses = 7;

bool shows(const Descriptor& step, int part) { return std::isfinite(step[3 * part]); }

Parts mostly_shown(std::span<const Descriptor> steps) {
  Parts parts;
  for (int part = 0; part < kParts; ++part) {
    const auto shown = [&](const Descriptor& step) { return shows(step, part); };
    parts[part] = 2 * std::ranges::count_if(steps, shown) > std::ssize(steps);
  }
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

Query::Query(std::span<const Descriptor> steps, Parts chosen)
    : steps_(steps.begin(), steps.end()), parts_(chosen & mostly_shown(steps)) {
  require(steps.size() <= kLongestQuery * kRate + 1, "a query may last at most 10 minutes");
  require((parts_ & kDirectionParts).any(),
          "the query shows none of the parts to compare for most of its length");
  for (int part = 0; part < kParts; ++part) {
    static constexpr float kMissing[3] = {NAN, NAN, NAN};
    const float* latest = kMissing;
    const auto shown = [&](const Descriptor& step) { return parts_[part] && shows(step, part); };
    if (parts_[part]) latest = &(*std::ranges::find_if(steps, shown))[3 * part];
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (shown(steps[i])) latest = &steps[i][3 * part];
      std::copy_n(latest, 3, &steps_[i][3 * part]);
    }
    std::fill_n(&mask_.values[3 * part], 3, -parts_[part]);
  }
  std::ranges::transform(steps_, std::back_inserter(rows_), quantise);
}

Query::Query(body::Times times, std::span<const body::Pose> poses, Parts chosen)
    : Query(joined(describe(times, poses)), chosen) {}

std::optional<Query> Query::of_pose(const body::Pose& pose, Parts chosen) {
  const auto step = describe(pose);
  if (!step || (mostly_shown({&*step, 1}) & chosen & kDirectionParts).none()) return std::nullopt;
  return Query({&*step, 1}, chosen);
}

Query Query::mirrored() const {
  std::vector<Descriptor> steps;
  std::ranges::transform(steps_, std::back_inserter(steps), search::mirrored);
  return Query(steps);
}

int Query::cost(std::size_t row, const Step& step) const {
  int sum = 0;
  for (int d = 0; d < kStepBytes; ++d) {
    const std::int16_t difference = rows_[row].values[d] - (step.values[d] & mask_.values[d]);
    sum += difference * difference;
  }
  return sum;
}

double Query::distance(double cost) const { return std::sqrt(cost / cost_at(1)); }

double Query::cost_at(double distance) const {
  const double length = kUnit * distance / body::kDegrees;
  return length * length * rows_.size() * (parts_ & kDirectionParts).count();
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
    std::fill_n(&still.values[3 * kDirections], 3, 0);
    for (const Query& side : sides) {
      double cost = 0;
      for (std::size_t row = 0; row < side.rows().size(); ++row) cost += side.cost(row, still);
      least = std::min(least, side.distance(cost));
    }
  }
  return least;
}

}  // namespace limbwise::search
