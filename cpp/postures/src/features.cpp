#include "limbwise/posture/features.hpp"

#include "limbwise/body/angles.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::posture {
namespace {

using namespace body;
using Eigen::Index;
using Eigen::Vector2d;
using Eigen::Vector3d;
using Row = Eigen::Matrix<double, 1, kFeatures.size()>;

constexpr double kRate = 30;
constexpr double kLongestGap = 0.5;                         // seconds
constexpr double kShoulderAtRest = 20, kElbowAtRest = 150;  // for arms that were not seen

/// The value at `time`, between those of the frames to either side.
template <class Value, class OfFrame>
Value interpolated(Times times, double time, OfFrame of_frame) {
  const std::size_t after = std::upper_bound(times.begin(), times.end(), time) - times.begin();
  const std::size_t before = after - 1;
  if (after == times.size()) return of_frame(before);
  const double share = (time - times[before]) / (times[after] - times[before]);
  if (share <= 1e-6) return of_frame(before);
  return of_frame(before) + share * (of_frame(after) - of_frame(before));
}

/// Folds the ticks within `reach` of `tick`. The ends repeat as in a mirror.
template <class Value, class Fold>
Value around(const std::vector<Value>& values, Index tick, Index reach, Fold fold) {
  const Index count = std::ssize(values);
  const auto at = [&](Index i) -> const Value& {
    while (i < 0 || i >= count) i = i < 0 ? -1 - i : 2 * count - 1 - i;
    return values[i];
  };
  Value result = at(tick - reach);
  for (Index i = tick - reach + 1; i <= tick + reach; ++i) result = fold(result, at(i));
  return result;
}

template <class Value>
Value mean_around(const std::vector<Value>& values, Index tick, Index reach) {
  return around(values, tick, reach, std::plus<Value>()) / (2.0 * reach + 1);
}

Vector2d level(const Vector3d& vector) { return {vector.x(), vector.z()}; }

double either_arm(double left, double right, double rest) {
  if (std::isnan(left)) return std::isnan(right) ? rest : right;
  return std::isnan(right) ? left : (left + right) / 2;
}

double leg_length(std::span<const Pose> poses) {
  std::vector<double> sums;
  for (const Pose& pose : poses) {
    sums.push_back(0);
    for (int k = kLeftThigh; k <= kRightShank; ++k) sums.back() += kLinks[k].in(pose).norm();
  }
  const auto upper = sums.begin() + sums.size() / 2;
  std::nth_element(sums.begin(), upper, sums.end());
  return (*upper + (sums.size() % 2 ? *upper : *std::max_element(sums.begin(), upper))) / 4;
}

/// What the features of movement are made from.
struct Stance {
  Vector3d left, right;  // Each ankle, from the pelvis.
  double left_knee, right_knee, pelvis;

  double lowest() const { return pelvis + std::min(left.y(), right.y()); }
};

/// Fills in the features that one pose settles.
Stance describe_pose(const Pose& pose, Row& row) {
  const LimbAngles angles = limb_angles(pose);
  const Vector3d pelvis = kPelvis.in(pose), trunk = kLinks[kTrunk].in(pose);
  const Vector3d left = pose.col(kLeftAnkle) - pelvis, right = pose.col(kRightAnkle) - pelvis;
  const Vector2d across = level(kLinks[kHipLine].in(pose) + kLinks[kShoulderLine].in(pose));
  const Vector2d forward = Vector2d(-across.y(), across.x()) / std::max(across.norm(), 1e-9);
  // A squat keeps the centre of mass over the feet; a seat lets it fall behind them.
  const Vector3d weight = 0.42 * trunk + 0.18 * (Point(kLeftKnee, kRightKnee).in(pose) - pelvis);

  row[0] = either_arm(angles[0], angles[1], kShoulderAtRest);
  row[1] = either_arm(angles[2], angles[3], kElbowAtRest);
  std::tie(row[3], row[2]) = std::minmax(angles[4], angles[5]);
  std::tie(row[5], row[4]) = std::minmax(angles[6], angles[7]);
  row[kTrunkTilt] = kDegrees * std::atan2(level(trunk).norm(), trunk.y());
  row[kPelvisAboveFoot] = -std::min(left.y(), right.y());
  row[8] = level((left + right) / 2).dot(forward);
  row[9] = level((left + right) / 2 - weight).dot(forward);
  row[10] = level(left - right).norm();
  row[11] = std::abs(left.y() - right.y());
  return {left, right, angles[6], angles[7], pelvis.y()};
}

/// Fills in the features that rest on neighbouring ticks.
void describe_movement(const std::vector<Stance>& stances, std::vector<Row>& rows) {
  const Index count = std::ssize(stances);
  std::vector<double> knees, stride, foot, bounce, lowest, clearance;
  std::vector<Vector2d> passing;
  for (Index t = 0; t < count; ++t) {
    const Index before = std::max<Index>(t - 3, 0), after = std::min(t + 3, count - 1);
    const Stance &from = stances[before], &to = stances[after], &now = stances[t];
    const double rate = kRate / std::max<Index>(after - before, 1);
    const Vector3d left = rate * (to.left - from.left), right = rate * (to.right - from.right);
    const double bends =
        std::abs(to.left_knee - from.left_knee) + std::abs(to.right_knee - from.right_knee);
    knees.push_back(rate * bends / 2);
    stride.push_back(level(left - right).norm());
    foot.push_back(std::max(left.norm(), right.norm()));
    bounce.push_back(rate * std::abs(to.pelvis - from.pelvis));
    lowest.push_back(now.lowest());
    // The body passes over the lower foot at the speed of travel.
    const double left_bears = std::clamp(0.5 - (now.left.y() - now.right.y()) / 0.04, 0.0, 1.0);
    passing.push_back(level(left_bears * left + (1 - left_bears) * right));
  }
  for (Index t = 0; t < count; ++t) {
    clearance.push_back(lowest[t] - around(lowest, t, 18, std::ranges::min));
  }
  for (Index t = 0; t < count; ++t) {
    const double squares[] = {mean_around(knees, t, 9),
                              mean_around(stride, t, 9),
                              mean_around(foot, t, 6),
                              mean_around(passing, t, 9).norm(),
                              mean_around(bounce, t, 9),
                              clearance[t],
                              around(clearance, t, 9, std::ranges::max)};
    for (int i = 0; i < 7; ++i) rows[t][12 + i] = std::sqrt(squares[i]);
  }
}

/// For an unbroken stretch at `kRate`.
std::vector<Row> describe(std::span<const Pose> poses) {
  const double leg = std::max(leg_length(poses), 1e-9);
  std::vector<Row> rows(poses.size());
  std::vector<Stance> stances;
  runtime::PeriodicCheckpoint checkpoints(4096);
  for (std::size_t t = 0; t < poses.size(); ++t) {
    checkpoints.step();
    stances.push_back(describe_pose(poses[t] / leg, rows[t]));
  }
  describe_movement(stances, rows);
  return rows;
}

}  // namespace

fuzzy::Table features(Times times, std::span<const Pose> poses) {
  check_times(times);
  require(poses.size() == times.size(), "there must be one pose for each time");
  const auto usable = [&](std::size_t i) {
    return poses[i].leftCols<2>().allFinite() && poses[i].middleCols<6>(kLeftHip).allFinite();
  };
  fuzzy::Table found = fuzzy::Table::Constant(times.size(), kFeatures.size(), NAN);
  for (const Run& run : find_runs(times, kLongestGap, usable)) {
    std::vector<std::size_t> frames;
    std::vector<double> shown, ticks;
    for (std::size_t i = run.first; i < run.end; ++i) {
      if (!usable(i)) continue;
      frames.push_back(i);
      shown.push_back(times[i]);
    }
    std::vector<Pose> even(std::llrint((shown.back() - shown[0]) * kRate) + 1);
    for (std::size_t t = 0; t < even.size(); ++t) {
      ticks.push_back(shown[0] + t / kRate);
      even[t] = interpolated<Pose>(shown, ticks[t],
                                   [&](std::size_t i) -> const Pose& { return poses[frames[i]]; });
    }
    const std::vector<Row> rows = describe(even);
    for (std::size_t i : frames) {
      found.row(i) =
          interpolated<Row>(ticks, times[i], [&](std::size_t t) -> const Row& { return rows[t]; });
    }
  }
  return found;
}

}  // namespace limbwise::posture
