#include "limbwise/body/centre_of_mass.hpp"

#include <cmath>
#include <numeric>

namespace limbwise::body {
namespace {

// From a shoulder to a toe: each segment's mass, divided between the joints at its ends. The head
// counts with the trunk.
constexpr std::array kMasses = {0.208, 0.021, 0.013, 0.204, 0.07, 0.027, 0.007};
constexpr double kWholeMass = 2 * std::accumulate(kMasses.begin(), kMasses.end(), 0.0);

}  // namespace

Eigen::Vector3d centre_of_mass(const Pose& pose, double most_missing) {
  Eigen::Vector3d pelvis = kPelvis.in(pose), sum = Eigen::Vector3d::Zero();
  if (pelvis.hasNaN()) pelvis = pose.col(pose.col(kLeftHip).hasNaN() ? kRightHip : kLeftHip);
  double missing = 0;
  for (int joint = 0; joint < kPairedJoints; ++joint) {
    if (pose.col(joint).hasNaN()) {
      missing += kMasses[joint / 2];
    } else {
      sum += kMasses[joint / 2] * (pose.col(joint) - pelvis);
    }
  }
  if (missing > most_missing * kWholeMass) return Eigen::Vector3d::Constant(NAN);
  return pelvis + sum / kWholeMass;
}

}  // namespace limbwise::body
