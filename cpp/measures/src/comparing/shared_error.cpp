#include "measures/src/comparing/shared_error.hpp"

#include <numbers>

#include "limbwise/body/angle_margins.hpp"
#include "limbwise/body/inverse_kinematics.hpp"

namespace limbwise::comparing {
namespace {

// From training/fit_shared_error.py.
constexpr double kMostShared = 0.97, kPostureScale = 17, kOtherBuild = 0.039;
// Degrees. Not fitted: simulated errors stay alike from every side, because simulated landmarks
// are fixed to the body, and a real detector's are not.
constexpr double kViewScale = 35;
// Steep enough that two people gain next to nothing, though their builds are often near.
constexpr double kBuildPower = 8;

constexpr std::size_t kSamples = 48;

/// Links, and the share by which their lifted length varies between two visits of one person.
struct Length {
  int left, right;
  double spread;
};

constexpr Length kLengths[] = {{body::kHipLine, body::kHipLine, 0.03},
                               {body::kTrunk, body::kTrunk, 0.022},
                               {body::kShoulderLine, body::kShoulderLine, 0.039},
                               {body::kLeftUpperArm, body::kRightUpperArm, 0.035},
                               {body::kLeftForearm, body::kRightForearm, 0.049},
                               {body::kLeftThigh, body::kRightThigh, 0.017},
                               {body::kLeftShank, body::kRightShank, 0.017}};
constexpr int kLeastLengths = 4;  // With fewer, anyone has the same build.

double square(double value) { return value * value; }

double degrees_between(const Eigen::Vector3d& a, const Eigen::Vector3d& b) {
  return body::kDegrees * std::acos(std::clamp(a.dot(b), -1.0, 1.0));
}

/// Rows from all over the cycles. The golden ratio keeps them from falling on one phase.
std::vector<Row> sampled_rows(const Side& side) {
  std::vector<Row> rows;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const auto& cycle = side.places[i * side.places.size() / kSamples];
    const double phase = std::fmod(i * std::numbers::phi, 1);
    rows.push_back(cycle[static_cast<std::size_t>(phase * cycle.size())].nearest);
  }
  return rows;
}

/// Every camera's lines of sight, in the trunk's frame.
std::vector<Eigen::Vector3d> sights_of(const Side& side, std::span<const Row> rows) {
  std::vector<Eigen::Vector3d> sights;
  for (const Row row : rows) {
    const body::Pose& pose = side.recording.poses[row];
    const Eigen::Matrix3d to_torso = body::torso_frame(pose).transpose();
    for (const auto& camera : side.reliability.cameras) {
      const Eigen::Vector3d sight = to_torso * body::line_of_sight(pose, camera[row]);
      if (sight.allFinite()) sights.push_back(sight);
    }
  }
  return sights;
}

double mean_kernel(std::span<const Eigen::Vector3d> a, std::span<const Eigen::Vector3d> b) {
  double sum = 0;
  for (const auto& one : a) {
    for (const auto& other : b) sum += std::exp(-square(degrees_between(one, other) / kViewScale));
  }
  return sum / (a.size() * b.size());
}

/// Between two lines of sight, their angle. For several cameras, or a person who turns, the angle
/// that gives the same correlation as the means of the errors over all of them have.
double view_distance(std::span<const Eigen::Vector3d> a, std::span<const Eigen::Vector3d> b) {
  if (a.empty() || b.empty()) return NAN;
  const double alike = mean_kernel(a, b) / std::sqrt(mean_kernel(a, a) * mean_kernel(b, b));
  return kViewScale * std::sqrt(std::max(0.0, -std::log(alike)));
}

double posture_distance(const BeforeAndAfter<Side>& sides) {
  KnownMean squares;
  for (std::size_t p = 0; p < sides[0].directions.size(); ++p) {
    const Directions apart = sides[0].directions[p] - sides[1].directions[p];
    for (const auto bone : apart.colwise()) squares.add(bone.squaredNorm());
  }
  return body::kDegrees * std::sqrt(squares.value());
}

double mean_length(const Side& side, std::span<const Row> rows, const Length& length) {
  KnownMean metres;
  for (const Row row : rows) {
    for (const int link : {length.left, length.right}) {
      metres.add(body::kLinks[link].in(side.recording.poses[row]).norm());
    }
  }
  return metres.value();
}

/// The weighted standard deviation of the lengths' log ratios, so that size does not count.
double build_distance(const BeforeAndAfter<Side>& sides,
                      const BeforeAndAfter<std::vector<Row>>& rows) {
  double weights = 0, sum = 0, squares = 0;
  int count = 0;
  for (const Length& length : kLengths) {
    const double ratio =
        std::log(mean_length(sides[1], rows[1], length) / mean_length(sides[0], rows[0], length));
    if (!std::isfinite(ratio)) continue;
    const double weight = 1 / square(length.spread);
    weights += weight, sum += weight * ratio, squares += weight * ratio * ratio, ++count;
  }
  if (count < kLeastLengths) return NAN;
  return std::sqrt(std::max(0.0, squares / weights - square(sum / weights)));
}

}  // namespace

std::optional<SharedError> shared_error(const BeforeAndAfter<Side>& sides) {
  const BeforeAndAfter<std::vector<Row>> rows{sampled_rows(sides[0]), sampled_rows(sides[1])};
  const double view = view_distance(sights_of(sides[0], rows[0]), sights_of(sides[1], rows[1]));
  const double posture = posture_distance(sides), build = build_distance(sides, rows);
  const double looks_alike = std::exp(-square(view / kViewScale) - square(posture / kPostureScale));
  const double one_person = 1 / (1 + std::pow(build / kOtherBuild, kBuildPower));
  if (std::isnan(looks_alike * one_person)) return std::nullopt;
  return SharedError{kMostShared * looks_alike * one_person, view, posture, build};
}

}  // namespace limbwise::comparing
