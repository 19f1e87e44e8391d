#include "limbwise/measures/symmetry.hpp"

#include <map>
#include <tuple>

#include "limbwise/runtime/interruption.hpp"
#include "limbwise/statistics/student.hpp"
#include "measures/src/mobility/reading.hpp"

namespace limbwise::measures {
namespace {

using namespace mobility;
using Names = std::span<const std::string_view>;
using Cycles = std::vector<Stretch>;

constexpr std::array<std::string_view, 4> kLegs = {"hip_flexion", "hip_abduction", "knee_flexion",
                                                   "ankle_flexion"};
constexpr std::array<std::string_view, 4> kArms = {"shoulder_flexion", "shoulder_abduction",
                                                   "shoulder_rotation", "elbow_flexion"};
/// The first is only for a recording that has no trunk.
constexpr std::array<std::string_view, 5> kOfGait = {
    "hip_flexion_pelvis", "hip_flexion", "knee_flexion", "ankle_flexion", "shoulder_flexion"};
constexpr Row kMostMargins = 40;  // Rows of a set or a walk at which the lifter's are found.

/// Half the width of the mean's 90% interval; NaN for fewer than two values.
double scatter_of(const Mean& values) {
  if (values.count() < 2) return NAN;
  return statistics::student_quantile(0.95, values.count() - 1) * values.spread() /
         std::sqrt(values.count());
}

std::vector<AngleValues> margins_in(const AngleCurves& angles, Rows rows) {
  std::vector<Row> chosen;
  for (Row row = rows.first; row < rows.end; row += 1 + (rows.end - rows.first) / kMostMargins) {
    chosen.push_back(row);
  }
  return angles.margins(chosen);
}

void compare(const AngleCurves& angles, const Stretch& during, Names names,
             const std::array<Cycles, 2>& cycles, bool is_lifted, std::vector<Symmetry>& found) {
  if (cycles[0].empty() || cycles[1].empty()) return;
  runtime::checkpoint();
  const Signals& signals = angles.signals();
  const Rows rows = signals.rows(during[0], during[1]);
  const auto margins = is_lifted ? margins_in(angles, rows) : std::vector<AngleValues>();
  const bool is_paired = cycles[0] == cycles[1];
  Mean duration;
  for (const auto& [start, end] : cycles[0]) duration.add(end - start);

  for (const std::string_view name : names) {
    const AngleKind kind(name);
    std::array<std::vector<double>, 2> ranges;
    std::array<Mean, 2> means, lifter;
    for (int side = 0; side < 2; ++side) {
      for (const auto& [start, end] : cycles[side]) {
        ranges[side].push_back(range_of(angles[kind.first + side], signals.nearest_row(start),
                                        signals.nearest_row(end)));
        means[side].add(ranges[side].back());
      }
      for (const AngleValues& own : margins) lifter[side].add(own[kind.first + side]);
    }
    const double left = means[0].value(), right = means[1].value();
    if (std::isnan(left + right) || std::max(left, right) < kLeastRange) continue;

    Mean differences;
    for (std::size_t i = 0; is_paired && i < ranges[0].size(); ++i) {
      differences.add(ranges[0][i] - ranges[1][i]);
    }
    double margin = is_paired ? scatter_of(differences)
                              : std::hypot(scatter_of(means[0]), scatter_of(means[1]));
    // The lifter's error lasts the whole take, so no number of cycles makes it smaller.
    if (is_lifted) {
      margin = Eigen::Vector3d(std::fmax(margin, 0), lifter[0].value(), lifter[1].value()).norm();
    }
    // Frames may miss a sharp peak on one side every time.
    const double missed = std::max(left, right) * std::pow(4 * signals.step / duration.value(), 2);
    margin = std::isnan(margin) ? NAN : std::max(std::hypot(margin, missed), kCaptureMargin);
    const bool inferred = signals.inferred(rows.first, rows.end - 1, joints_of(kind.first)) ||
                          signals.inferred(rows.first, rows.end - 1, joints_of(kind.first + 1));
    found.push_back({during[0], during[1], kind.name, left, right, margin, inferred});
  }
}

/// Whether the leading angle grows on the way out, as in flexion and not in extension.
bool leading_angle_rises(const AngleCurves& angles, const SetFigures& set, int side) {
  Mean out;
  for (const RepetitionFigures& one : set.repetitions) {
    const double rest = angles[set.angle.first + side][angles.signals().nearest_row(one.start)];
    if (one.side == side) out.add(one.turn.angle - rest);
  }
  return out.value() > 0;
}

}  // namespace

std::vector<Symmetry> symmetry_of_sets(const AngleCurves& angles, std::span<const SetFigures> sets,
                                       bool is_lifted) {
  std::vector<Symmetry> found;
  // By angle, way and side: the start and the cycles of a set whose other side is yet to come.
  std::map<std::tuple<int, bool, int>, std::pair<double, Cycles>> waiting;
  for (const SetFigures& set : sets) {
    const auto leads = [&](Names limb) { return std::ranges::count(limb, set.angle.name) > 0; };
    if (!leads(kLegs) && !leads(kArms)) continue;
    std::array<Cycles, 2> cycles;
    for (const RepetitionFigures& one : set.repetitions) {
      for (int side = 0; side < 2 && !one.is_cut_off; ++side) {
        if (one.side != 1 - side) cycles[side].push_back({one.start, one.end});
      }
    }
    double start = set.start;
    // A single repetition on the other side does not make an exercise two-sided.
    if (const int side = cycles[1].size() > cycles[0].size();
        3 * cycles[1 - side].size() < cycles[side].size()) {
      const bool way = leading_angle_rises(angles, set, side);
      const auto other = waiting.extract({set.angle.first, way, 1 - side});
      if (!other) {
        waiting[{set.angle.first, way, side}] = {start, cycles[side]};
        continue;
      }
      std::tie(start, cycles[1 - side]) = other.mapped();
    }
    compare(angles, {start, set.end}, leads(kLegs) ? kLegs : kArms, cycles, is_lifted, found);
  }
  return found;
}

std::vector<Symmetry> symmetry_of_walk(const AngleCurves& angles, const Stretch& walk,
                                       body::Times heel_strikes, bool is_lifted) {
  Cycles strides;
  for (std::size_t i = 2; i < heel_strikes.size(); i += 2) {
    strides.push_back({heel_strikes[i - 2], heel_strikes[i]});
  }
  const Signals& signals = angles.signals();
  const auto [first, end] = signals.rows(walk[0], walk[1]);
  bool has_trunk = false;
  for (Row row = first; row < end && !has_trunk; ++row) {
    has_trunk = !body::kChest.in(signals.poses[row]).hasNaN();
  }
  std::vector<Symmetry> found;
  compare(angles, walk, Names(kOfGait).subspan(has_trunk), {strides, strides}, is_lifted, found);
  return found;
}

}  // namespace limbwise::measures
