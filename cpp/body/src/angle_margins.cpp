#include "limbwise/body/angle_margins.hpp"

#include <Eigen/Geometry>
#include <vector>

#include "limbwise/runtime/threads.hpp"

namespace limbwise::body {
namespace {

using Values = Eigen::Array<double, kClinicalNames.size(), 1>;

// Links of one group are perturbed together, since no angle rests on two of them to first order.
constexpr int kGroups = 4;
constexpr std::array<int, kRightFoot + 1> kGroupOfLink = {0, 1, 0, 2, 2, 3, 3, 2, 2, 3, 3, 2, 2};

constexpr std::size_t kMarginsInTask = 256;

}  // namespace

Eigen::Vector3d line_of_sight(const Pose& pose, const Eigen::Vector3d& camera) {
  Eigen::Vector3d sight = Eigen::Vector3d::Zero();
  for (int j = 0; j < kJoints; ++j) {
    if (pose.col(j).allFinite()) sight += pose.col(j) - camera;
  }
  return sight.normalized();
}

ClinicalAngles angle_margins(const Goniometer& goniometer, const Pose& pose,
                             const LinkSpreads& spreads, const Eigen::Vector3d& camera) {
  const Eigen::Vector3d sight = line_of_sight(pose, camera);
  const Eigen::Vector3d across = sight.unitOrthogonal();
  const std::array<Eigen::Vector3d, 3> axes = {sight, across, sight.cross(across)};

  const LinkVectors links = measured_links(pose);
  const auto measure = [&](const LinkVectors& perturbed) -> Values {
    return Values::Map(Goniometer(goniometer).measure(perturbed).data());
  };
  const Values centre = measure(links);
  Values variance = Values::Zero();
  for (int group = 0; group < kGroups; ++group) {
    for (int axis = 0; axis < 3; ++axis) {
      LinkVectors perturbation = LinkVectors::Zero();
      for (int k = 0; k < std::ssize(kGroupOfLink); ++k) {
        if (kGroupOfLink[k] == group) perturbation.col(k) = spreads(axis > 0, k) * axes[axis];
      }
      // Both ways and by a whole spread, because a straight elbow has no derivative.
      variance += 0.5 * ((measure(links + perturbation) - centre).square() +
                         (measure(links - perturbation) - centre).square());
    }
  }
  ClinicalAngles margins;
  for (int i = 0; i < std::ssize(margins); ++i) {
    margins[i] = kSpreadsInMargin * std::sqrt(variance[i]);
  }
  return margins;
}

void angle_margins(std::span<const Pose> poses, std::span<const LinkSpreads> spreads,
                   const Eigen::Vector3d& camera, std::span<ClinicalAngles> margins) {
  std::vector<Goniometer> starts;
  Goniometer goniometer;
  for (std::size_t t = 0; t < poses.size(); ++t) {
    if (t % kMarginsInTask == 0) starts.push_back(goniometer);
    goniometer.measure(measured_links(poses[t]));
  }
  runtime::parallel_ranges(poses.size(), kMarginsInTask, [&](std::size_t first, std::size_t end) {
    Goniometer own = starts[first / kMarginsInTask];
    for (std::size_t t = first; t < end; ++t) {
      own.measure(measured_links(poses[t]));
      margins[t] = angle_margins(own, poses[t], spreads[t], camera);
    }
  });
}

}  // namespace limbwise::body
