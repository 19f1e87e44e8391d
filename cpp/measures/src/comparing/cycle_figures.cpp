#include "measures/src/comparing/cycle_figures.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::comparing {
namespace {

double mean_known(Curve values) {
  KnownMean known;
  for (const double value : values) known.add(value);
  return known.value();
}

/// The largest of `count` values that is not NaN; NaN if none is.
template <class OfRow>
double highest(Row count, OfRow of_row) {
  double most = -INFINITY;
  for (Row i = 0; i < count; ++i) most = std::max(most, of_row(i));
  return most > -INFINITY ? most : NAN;
}

/// One angle over a cycle's own rows.
struct Samples {
  std::vector<double> values;
  Curve margins;
  std::span<const std::uint8_t> seen;
};

struct Extreme {
  double value, error;
};

/// The peak for a `sign` of 1, and the lowest value for -1. An inferred one has an error of NaN.
Extreme extreme_of(const Samples& samples, double sign, Row lag) {
  const Row count = std::ssize(samples.values);
  const auto at = [&](Row i) { return sign * samples.values[i]; };
  const double peak = highest(count, at);
  // The true peak may lie at another, less certain moment than the measured one.
  double error = highest(count, [&](Row i) { return at(i) + samples.margins[i]; }) - peak;
  if (count > lag) {  // What one frame adds to an extreme may be a glitch, or luck in timing.
    const auto held = [&](Row i) {
      return std::isnan(at(i + lag)) ? NAN : std::min(at(i), at(i + lag));
    };
    error += peak - highest(count - lag, held);
  }
  const double seen_peak = highest(count, [&](Row i) { return samples.seen[i] ? at(i) : NAN; });
  return {sign * peak, peak - seen_peak < kNear ? error : NAN};
}

std::vector<Directions> mean_directions(std::span<const body::Pose> poses,
                                        const std::vector<std::vector<Place>>& places) {
  std::vector<Directions> all(poses.size()), means(places[0].size());
  std::ranges::transform(poses, all.begin(), directions_of);
  for (std::size_t p = 0; p < means.size(); ++p) {
    for (Eigen::Index i = 0; i < means[p].size(); ++i) {
      KnownMean known;
      for (const auto& cycle : places)
        known.add(cycle[p].along([&](Row row) { return all[row](i); }));
      means[p](i) = known.value();
    }
    for (auto bone : means[p].colwise()) bone.normalize();
  }
  return means;
}

}  // namespace

Side::Side(const Recording& own, const Reliability& trust, const CycleRows& cycle_rows)
    : recording(own), reliability(trust), rows(cycle_rows) {
  own.check();
  const std::size_t count = own.poses.size();
  require(trust.margins.rows() == count && trust.seen.rows() == count,
          "there must be margins and flags for each row");
  for (const auto& camera : trust.cameras) {
    require(camera.size() == count, "a camera must have a place for each row");
  }
  require(trust.frame_step > 0, "the step between frames must be positive");
  require(!rows.empty() && !rows[0].empty(), "there is no cycle to compare");
  for (const auto& cycle : rows) {
    require(cycle.size() == rows[0].size(), "all cycles must have the same points");
    auto& along = places.emplace_back();
    along.reserve(cycle.size());
    for (const double row : cycle) {
      require(row > -0.5 && row < count - 0.5 && cycle.front() <= cycle.back(),
              "a cycle must run forwards, within its recording");
      along.emplace_back(row, count);
    }
  }
  directions = mean_directions(own.poses, places);
}

std::vector<double> Side::curve(std::size_t cycle, int angle) const {
  const Curve whole = recording.angles[angle];
  std::vector<double> values(places[cycle].size());
  std::ranges::transform(places[cycle], values.begin(), [&](const Place& place) {
    return place.along([&](Row row) { return whole[row]; });
  });
  return values;
}

CycleFigures figures_of(const Side& side, std::size_t cycle, int angle, double centre,
                        const std::vector<bool>& shared) {
  const std::vector<double>& points = side.rows[cycle];
  const Row first = nearest_row(points.front()), count = nearest_row(points.back()) - first + 1;
  const Curve values = side.recording.angles[angle].subspan(first, count);
  Samples own{{values.begin(), values.end()},
              side.reliability.margins[angle].subspan(first, count),
              side.reliability.seen[angle].subspan(first, count)};
  Row seen = 0, gaps = 0;
  for (Row i = 0, point = 0; i < count; ++i) {
    while (!shared.empty() && point + 1 < std::ssize(points) && points[point] < first + i) ++point;
    if (!shared.empty() && !shared[point]) own.values[i] = NAN;
    seen += own.seen[i] != 0;
    gaps += std::isnan(own.values[i]);
  }
  CycleFigures found{{}, {NAN, NAN, NAN, NAN}, {}, double(seen) / count};
  // A gap in one of several cycles may hold its peak.
  if (found.seen < kMinSeen || gaps > (shared.empty() ? 0 : (1 - kMinSeen) * count)) {
    found.curve.assign(points.size(), NAN);
    return found;
  }

  found.curve = side.curve(cycle, angle);
  for (std::size_t p = 0; p < shared.size(); ++p) found.curve[p] = shared[p] ? found.curve[p] : NAN;
  const double mean = mean_known(found.curve);
  const double circles = std::isnan(mean) ? 0 : 360 * std::nearbyint((mean - centre) / 360);
  for (double& value : found.curve) value -= circles;
  const Row lag = std::clamp(1.5 * side.reliability.frame_step * kRate, 1.0, 1e9);
  const Extreme peak = extreme_of(own, 1, lag), lowest = extreme_of(own, -1, lag);
  found.figures = {peak.value - circles, lowest.value - circles, peak.value - lowest.value,
                   mean - circles};
  found.errors = {peak.error, lowest.error, std::hypot(peak.error, lowest.error),
                  mean_known(own.margins)};
  return found;
}

}  // namespace limbwise::comparing
