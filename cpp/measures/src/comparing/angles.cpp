#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/comparing/shared_error.hpp"

namespace limbwise::comparing {
namespace {

using Cycles = std::vector<CycleFigures>;

constexpr double kMaxInferred = 0.1;
// From a lifted curve's own 90% margins to those of the figures, chosen on simulated cameras. Part
// of the error cancels in a range, and the lifter's margins are too wide for two kinds of angle.
constexpr Figures kLiftedFactors = {1, 1, 0.75, 0.9};
constexpr double kHipAbductionFactor = 0.6, kAnkleFactor = 0.75;
// Capture knows a twist less well than a bend: a marker that is a little off turns the whole axis.
constexpr double kTwistFactor = 3;
constexpr double kMaxGain = 1.3;        // Degrees of angle for a degree of a limb's turn.
constexpr double kLargeAmbiguity = 15;  // Degrees.
constexpr double kStandingTilt = 20;    // Degrees by which the plane of the iliac spines may dip.

constexpr int kHipAbduction = column_of("left_hip_abduction");
constexpr int kAnkle = column_of("left_ankle_flexion");

/// The left one's angles, and its bone among `Directions`.
struct BallJoint {
  int flexion, abduction, bone;
};

constexpr BallJoint kBallJoints[] = {
    {column_of("left_shoulder_flexion"), column_of("left_shoulder_abduction"), kUpperArms},
    {column_of("left_hip_flexion"), kHipAbduction, kThighs}};

bool is_either(int angle, int left) { return angle == left || angle == left + 1; }

BeforeAndAfter<Cycles> cycles_of(const BeforeAndAfter<Side>& sides, Cycle cycle, int angle) {
  const std::vector<double> first = sides[0].curve(0, angle), other = sides[1].curve(0, angle);
  KnownMean level;
  std::vector<bool> shared;
  for (std::size_t p = 0; p < first.size(); ++p) {
    level.add(first[p]);
    if (cycle == Cycle::kWhole) shared.push_back(!std::isnan(first[p] + other[p]));
  }
  double centre = std::isnan(level.value()) ? 0 : level.value();
  centre -= 360 * std::floor((centre + 90) / 360);
  BeforeAndAfter<Cycles> cycles;
  for (int i : {0, 1}) {
    for (std::size_t k = 0; k < sides[i].rows.size(); ++k) {
      cycles[i].push_back(figures_of(sides[i], k, angle, centre, shared));
    }
  }
  return cycles;
}

/// Appends one angle's curves. Adds to `misses` how far each cycle lies from the mean.
void average(const Side& side, const Cycles& cycles, int angle, Aligned& aligned,
             std::vector<double>& misses) {
  const Curve margins = side.reliability.margins[angle];
  const auto flags = side.reliability.seen[angle];
  for (std::size_t p = 0; p < side.rows[0].size(); ++p) {
    KnownMean value, margin, seen;
    for (std::size_t k = 0; k < cycles.size(); ++k) {
      if (std::isnan(cycles[k].curve[p])) continue;
      const Place& place = side.places[k][p];
      value.add(cycles[k].curve[p]);
      margin.add(place.along([&](Row row) { return margins[row]; }));
      seen.add(flags[place.nearest] != 0);
    }
    aligned.angles.push_back(value.value());
    aligned.margins.push_back(margin.value());
    aligned.seen.push_back(seen.value());
    for (std::size_t k = 0; angle < kBasicAngles && k < cycles.size(); ++k) {
      const double miss = std::abs(cycles[k].curve[p] - aligned.angles.back());
      misses[k] += std::isnan(miss) ? 30 : miss;  // A cycle that lacks an angle is no good example.
    }
  }
}

/// For each angle, the degrees of a difference that no turn of the limb accounts for. A limb that
/// is raised high between two planes may count as flexed or abducted, and a few degrees decide.
std::array<Figures, kAngles> plane_ambiguities(const BeforeAndAfter<Side>& sides,
                                               const BeforeAndAfter<Aligned>& aligned) {
  const std::vector<Directions>&before = sides[0].directions, &after = sides[1].directions;
  const AngleTable<const double> early{aligned[0].angles}, late{aligned[1].angles};
  std::array<Figures, kAngles> ambiguities{};
  for (const auto& [flexion, abduction, bone] : kBallJoints) {
    for (int right : {0, 1}) {
      double most = 0, usual = 0;
      for (std::size_t p = 0; p < before.size(); ++p) {
        const auto apart = [&](int left) { return late[left + right][p] - early[left + right][p]; };
        const double cosine = before[p].col(bone + right).dot(after[p].col(bone + right));
        const double turned = std::acos(std::clamp(cosine, -1.0, 1.0));
        const double explained = kMaxGain * body::kDegrees * turned + kNear;
        const double excess =
            std::fmax(std::hypot(apart(flexion), apart(abduction)) - explained, 0);
        most = std::max(most, excess);
        usual += excess / before.size();
      }
      ambiguities[flexion + right] = ambiguities[abduction + right] = {most, most, most, usual};
    }
  }
  return ambiguities;
}

/// The degrees by which the recordings may differ in where an angle is 0.
double zero_ambiguity(const Reliability& before, const Reliability& after, int angle) {
  if (is_either(angle, kAnkle)) {
    const body::FootSlopes &a = before.foot_slopes, &b = after.foot_slopes;
    const auto used = [](double slope) {
      return std::isnan(slope) ? body::kUsualFootSlope : slope;
    };
    const bool assumed = std::isnan(a[0] + a[1] + b[0] + b[1]);
    return assumed ? std::abs(used(a[angle - kAnkle]) - used(b[angle - kAnkle])) : 0;
  }
  const int of_segment = angle - kBasicAngles;
  const bool tilts =
      of_segment == body::kPelvisTilt || is_either(of_segment, body::kLeftHipFlexionPelvis);
  return tilts && before.rigged_pelvis != after.rigged_pelvis ? kStandingTilt : 0;
}

/// One recording's cycles that count for an angle.
struct Counted {
  explicit Counted(const Cycles& cycles) {
    for (const CycleFigures& cycle : cycles) {
      most_seen = std::max(most_seen, cycle.seen);
      if (!cycle.counts()) continue;
      seen.add(cycle.seen);
      for (int f = 0; f < kFigures; ++f) {
        figures[f].push_back(cycle.figures[f]);
        errors[f].add(cycle.errors[f]);
      }
    }
  }

  std::array<std::vector<double>, kFigures> figures;
  std::array<KnownMean, kFigures> errors;
  KnownMean seen;
  double most_seen = 0;
};

AngleChange judged(const Counted& before, const Counted& after,
                   const BeforeAndAfter<Reliability>& trust, double correlation,
                   const Figures& planes, int angle) {
  AngleChange change;
  if (before.figures[kPeak].empty() || after.figures[kPeak].empty()) {
    change.unseen = {before.most_seen < kMinSeen, after.most_seen < kMinSeen};
    // If each shows enough alone, they show different parts.
    if (!change.unseen[0] && !change.unseen[1]) change.unseen = {true, true};
    return change;
  }
  const double of_kind = is_either(angle, kHipAbduction) ? kHipAbductionFactor
                         : is_either(angle, kAnkle)      ? kAnkleFactor
                                                         : 1;
  change.verdict = Verdict::kNoClearChange;
  for (int f = 0; f < kFigures; ++f) {
    const auto factor = [&](int i) { return trust[i].captured ? 1 : of_kind * kLiftedFactors[f]; };
    const double error = error_of_difference(factor(0) * before.errors[f].value(),
                                             factor(1) * after.errors[f].value(), correlation);
    const double zero = f == kRange ? 0 : zero_ambiguity(trust[0], trust[1], angle);
    change.figures[f] = change_of(before.figures[f], after.figures[f], error + planes[f] + zero);
    if (std::isnan(change.figures[f].margin)) change.verdict = Verdict::kNotJudged;
  }
  if (std::ranges::any_of(change.figures, &Change::exceeds)) change.verdict = Verdict::kChanged;
  change.inferred = std::min(before.seen.value(), after.seen.value()) < 1 - kMaxInferred;
  change.between_planes = planes[kRange] > kLargeAmbiguity;
  return change;
}

}  // namespace

std::vector<double> capture_margins(std::span<const body::Pose> poses, double degrees) {
  std::vector<double> values(kAngles * poses.size(), degrees);
  const AngleTable<double> margins{values};
  for (std::size_t row = 0; row < poses.size(); ++row) {
    for (int right : {0, 1}) {
      margins[kBasicAngles + body::kLeftHipRotation + right][row] *= kTwistFactor;
      // The more a thigh is foreshortened, the less sure valgus is.
      const double down = -body::kLinks[body::kLeftThigh + right].in(poses[row]).normalized().y();
      margins[kBasicAngles + body::kLeftKneeValgus + right][row] /= std::max(down, 0.1);
    }
  }
  return values;
}

AngleChanges compare_angles(const BeforeAndAfter<Recording>& recordings,
                            const BeforeAndAfter<Reliability>& reliabilities, Cycle cycle,
                            const BeforeAndAfter<CycleRows>& rows) {
  const BeforeAndAfter<Side> sides{Side(recordings[0], reliabilities[0], rows[0]),
                                   Side(recordings[1], reliabilities[1], rows[1])};
  require(rows[0][0].size() == rows[1][0].size(), "all cycles must have the same points");
  AngleChanges changes;
  BeforeAndAfter<std::vector<double>> misses;
  BeforeAndAfter<std::vector<Counted>> counted;
  for (int i : {0, 1}) {
    auto& [angles, margins, seen, typical] = changes.aligned[i];
    for (auto* table : {&angles, &margins, &seen}) table->reserve(kAngles * rows[i][0].size());
    misses[i].resize(rows[i].size());
  }
  for (int angle = 0; angle < kAngles; ++angle) {
    runtime::checkpoint();
    const BeforeAndAfter<Cycles> cycles = cycles_of(sides, cycle, angle);
    for (int i : {0, 1}) {
      average(sides[i], cycles[i], angle, changes.aligned[i], misses[i]);
      counted[i].emplace_back(cycles[i]);
    }
  }
  for (int i : {0, 1}) {
    changes.aligned[i].typical = std::ranges::min_element(misses[i]) - misses[i].begin();
  }
  const auto planes = plane_ambiguities(sides, changes.aligned);
  changes.shared = shared_error(sides);
  const double correlation = changes.shared ? changes.shared->correlation : 0;
  for (int a = 0; a < kAngles; ++a) {
    // As the thigh nears the level, valgus magnifies what little differs between two filmings.
    const double shared = is_either(a - kBasicAngles, body::kLeftKneeValgus) ? 0 : correlation;
    changes.angles[a] = judged(counted[0][a], counted[1][a], reliabilities, shared, planes[a], a);
  }
  return changes;
}

}  // namespace limbwise::comparing
