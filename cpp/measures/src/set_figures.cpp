#include "limbwise/measures/set_figures.hpp"

#include <tuple>

#include "limbwise/body/inverse_kinematics.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"

namespace limbwise::measures {
namespace {

using namespace mobility;

/// The angles that may lead a movement with no name, with how much of the body each moves.
constexpr std::array<std::pair<std::string_view, double>, 10> kLeads = {{
    {"knee_flexion", 2.6},
    {"hip_flexion", 1.8},
    {"hip_abduction", 1.8},
    {"trunk_forward_lean", 1.8},
    {"trunk_side_lean", 2.4},
    {"shoulder_flexion", 1},
    {"shoulder_abduction", 1},
    {"shoulder_rotation", 0.7},
    {"elbow_flexion", 0.8},
    {"ankle_flexion", 0.8},
}};
// Knees lead where they lower the body. One that bends in the air only follows its hip.
constexpr double kBearingKnee = 1.3, kFreeKnee = 0.5;
constexpr double kSinks = 0.08;    // Legs. Hips that move less have no depth.
constexpr double kTogether = 0.5;  // The lesser side's share of the greater's range, if both work.
constexpr double kSplit = 0.75;    // Between the thighs' directions in a lunge: about 45 degrees.

/// A repetition's rows. `rest` is its first or, if it is cut off, the end that is least like its
/// turn.
struct Span {
  Row first, turn, last, rest;
};
using Spans = std::span<const Span>;
/// For each repetition, how far the left and the right angle go from rest to the turn.
using Outs = Eigen::Array<double, Eigen::Dynamic, 2>;

Outs or_zero(const Outs& outs) { return outs.isNaN().select(0, outs); }

/// NaN if any value is.
double median_of(Eigen::ArrayXd values) {
  if (values.hasNaN()) return NAN;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Span span_of(const Signals& signals, const Repetition& one) {
  // A row at either end may be the gap that ends the set.
  const auto is_gap = [&](Row row) { return signals.poses[row].row(0).array().isNaN().all(); };
  const Row start = signals.nearest_row(one.start), turn = signals.nearest_row(one.turn),
            end = signals.nearest_row(one.end);
  const Row first = std::min(start + is_gap(start), turn), last = std::max(end - is_gap(end), turn);
  const auto pose = [&](Row row) {
    return features_of(signals.poses[row], signals.seen[row], signals.leg);
  };
  const auto away = [&](Row row) { return (pose(row) - pose(turn)).norm(); };
  return {first, turn, last, one.is_cut_off && away(last) > away(first) ? last : first};
}

/// How far the hips move over the ankles in each repetition; nothing if they keep their height.
std::optional<Eigen::ArrayXd> depths_of(const Signals& signals, Spans spans) {
  Eigen::ArrayXd depths(spans.size());
  std::vector<double> hips;
  double highest = 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    hips.clear();
    for (Row row = spans[i].first; row <= spans[i].last; ++row) {
      const body::Pose& pose = signals.poses[row];
      hips.push_back(signals.pelvis[row].y() - std::fmin(pose(1, kAnkles[0]), pose(1, kAnkles[1])));
      highest = std::max(highest, hips.back());
    }
    depths[i] = range_of(hips, 0, std::ssize(hips) - 1);
  }
  // Lying on the back, it is the feet that move.
  const bool sinks = median_of(depths.isNaN().select(0, depths)) > kSinks * signals.leg &&
                     highest > signals.leg / 2;
  return sinks ? std::optional(depths) : std::nullopt;
}

/// An angle that has no sides is in both columns.
Outs outs_of(const AngleCurves& angles, const AngleKind& kind, Spans spans) {
  Outs outs(spans.size(), 2);
  for (int side = 0; side < 2; ++side) {
    const body::Curve curve = angles[kind.first + side % kind.sides];
    for (std::size_t i = 0; i < spans.size(); ++i) {
      outs(i, side) = curve[spans[i].turn] - curve[spans[i].rest];
    }
  }
  return outs;
}

bool is_mostly_known(const Outs& outs) {
  return 2 * outs.isFinite().rowwise().any().count() > outs.rows();
}

AngleKind leading_angle(const AngleCurves& angles, Spans spans, std::string_view own, bool sinks) {
  if (!own.empty() && is_mostly_known(outs_of(angles, AngleKind(own), spans)))
    return AngleKind(own);
  const auto merit = [&](const auto& lead) {
    const Outs outs = outs_of(angles, AngleKind(lead.first), spans);
    const double size = or_zero(outs).abs().rowwise().maxCoeff().mean();
    const double knee = lead.first != "knee_flexion" ? 1 : sinks ? kBearingKnee : kFreeKnee;
    return std::tuple(is_mostly_known(outs), size > kLeastRange / 2, lead.second * knee * size);
  };
  return AngleKind(std::ranges::max_element(kLeads, {}, merit)->first);
}

struct WorkingSides {
  Eigen::Array<bool, Eigen::Dynamic, 1> is_right;  // The one that tells more, in each repetition.
  bool is_one_sided;
};

WorkingSides working_sides(const Signals& signals, const AngleKind& kind, Spans spans,
                           const Outs& outs) {
  const Eigen::Index count = outs.rows();
  const auto right_exceeds = [](const Outs& values) { return values.col(1) > values.col(0); };
  if (kind.sides == 1) return {right_exceeds(outs), false};
  const Outs sizes = outs.abs();
  const Eigen::ArrayXd lesser = sizes.rowwise().minCoeff(), greater = sizes.rowwise().maxCoeff();
  if (kind.name == "knee_flexion" && lesser.mean() > 2 * kLeastRange) {
    Eigen::ArrayXd split(count);
    Outs raised(count, 2);
    for (Eigen::Index i = 0; i < count; ++i) {
      const body::Pose& pose = signals.poses[spans[i].turn];
      const Eigen::Matrix3d torso = body::torso_frame(pose).transpose();
      const Eigen::Vector3d left = torso * body::kLinks[body::kLeftThigh].in(pose).normalized();
      const Eigen::Vector3d right = torso * body::kLinks[body::kRightThigh].in(pose).normalized();
      split[i] = (left - right.cwiseProduct(Eigen::Vector3d(-1, 1, 1))).norm();
      raised.row(i) << left.y(), right.y();
    }
    if (median_of(split) > kSplit) return {right_exceeds(raised), true};  // A lunge's forward leg.
  }
  if (median_of(lesser / greater.max(1e-9)) < kTogether) return {right_exceeds(sizes), true};
  // In turn, one going out as the other comes back.
  if (median_of(outs.rowwise().prod()) < 0) return {right_exceeds(outs), true};
  // Of two sides that work together, the one in view tells more than the one that is inferred.
  Outs merits = sizes;
  for (int side = 0; side < 2; ++side) {
    const std::vector<int> joints = joints_of(kind.first + side);
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto is_seen = [&](int joint) { return signals.seen[spans[i].turn][joint]; };
      if (std::ranges::all_of(joints, is_seen)) merits(i, side) += 360;
    }
  }
  return {right_exceeds(merits), false};
}

bool rises(const Reach& reach, double rest) {
  return !(rest - reach.least.angle > reach.most.angle - rest);
}

/// Nothing if the angle is out of view throughout.
std::optional<Reach> reach_of(const AngleCurves& angles, int angle, const Repetition& one,
                              const Span& span) {
  const Signals& signals = angles.signals();
  const body::Curve curve = angles[angle];
  const std::array<Row, 2> rows = {
      least_row([&](Row row) { return curve[row]; }, span.first, span.last),
      least_row([&](Row row) { return -curve[row]; }, span.first, span.last)};
  if (std::isnan(curve[rows[0]])) return {};
  const std::vector<AngleValues> margins = angles.margins(rows);
  const auto moment = [&](int i) {
    const double time = std::min(std::max(signals.times[rows[i]], one.start), one.end);
    return Moment{time, curve[rows[i]], margins[i][angle]};
  };
  Reach reach{moment(1), moment(0), false};
  const Row turn = rows[rises(reach, curve[span.rest])];
  const std::vector<int> joints = joints_of(angle);
  reach.inferred =
      signals.inferred(span.first, span.last, joints) || signals.inferred(turn, turn, joints);
  return reach;
}

/// Without sides and depth. Nothing if the angle is out of view throughout.
std::optional<RepetitionFigures> figures_of(const AngleCurves& angles, int angle,
                                            const Repetition& one, const Span& span) {
  const auto reach = reach_of(angles, angle, one, span);
  if (!reach) return {};
  RepetitionFigures figures{
      .start = one.start,
      .end = one.end,
      .turn = rises(*reach, angles[angle][span.rest]) ? reach->most : reach->least,
      .most = reach->most,
      .least = reach->least,
      .side = kNoSide,
      .depth = NAN,
      .ranges = {},
      .is_cut_off = one.is_cut_off,
      .inferred = reach->inferred};
  for (int k = 0; k < kAngles; ++k) figures.ranges[k] = range_of(angles[k], span.first, span.last);
  return figures;
}

}  // namespace

SetFigures describe(const RepetitionSet& set, const Catalogue& catalogue,
                    const AngleCurves& angles) {
  require(!set.repetitions.empty(), "a set needs a repetition");
  require(set.exercise < std::ssize(catalogue.exercises()), "the exercise is not in the catalogue");
  const Signals& signals = angles.signals();
  std::vector<Span> spans;
  for (const Repetition& one : set.repetitions) spans.push_back(span_of(signals, one));
  const auto depths = depths_of(signals, spans);
  const std::string_view own =
      set.exercise < 0 ? std::string_view() : catalogue.exercises()[set.exercise].angle;
  const AngleKind kind = leading_angle(angles, spans, own, depths.has_value());
  const Outs outs = outs_of(angles, kind, spans);
  const WorkingSides sides = working_sides(signals, kind, spans, or_zero(outs));
  // The other side may be hidden, and not idle.
  const bool is_one_sided = sides.is_one_sided && (outs.isFinite().colwise().any().all() ||
                                                   (!depths && set.exercise >= 0));

  SetFigures described{set.exercise, set.start(), set.end(), kind, {}};
  runtime::PeriodicCheckpoint checkpoints(256);
  for (std::size_t i = 0; i < spans.size(); ++i) {
    checkpoints.step();
    const int side = sides.is_right[i];
    auto figures = figures_of(angles, kind.first + side, set.repetitions[i], spans[i]);
    if (!figures) continue;
    if (is_one_sided) {
      figures->side = side;
    } else if (kind.sides == 2) {
      figures->sides[side] = Reach{figures->most, figures->least, figures->inferred};
      figures->sides[!side] = reach_of(angles, kind.first + !side, set.repetitions[i], spans[i]);
    }
    if (depths) figures->depth = (*depths)[i];
    described.repetitions.push_back(*figures);
  }
  return described;
}

}  // namespace limbwise::measures
