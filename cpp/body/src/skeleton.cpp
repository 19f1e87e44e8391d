#include "limbwise/body/skeleton.hpp"

namespace limbwise::body {

LinkVectors links_of(const Pose& pose) {
  LinkVectors links;
  for (int k = 0; k < kLinkCount; ++k) links.col(k) = kLinks[k].in(pose);
  return links;
}

Pose assemble(const Eigen::Vector3d& pelvis, const LinkVectors& links) {
  Pose pose;
  const Eigen::Vector3d chest = pelvis + links.col(kTrunk);
  pose.col(kLeftHip) = pelvis + 0.5 * links.col(kHipLine);
  pose.col(kRightHip) = pelvis - 0.5 * links.col(kHipLine);
  pose.col(kLeftShoulder) = chest + 0.5 * links.col(kShoulderLine);
  pose.col(kRightShoulder) = chest - 0.5 * links.col(kShoulderLine);
  for (int k = kLeftUpperArm; k < kLinkCount; ++k) {
    pose.col(kLinks[k].to.a) = kLinks[k].from.in(pose) + links.col(k);
  }
  return pose;
}

double stature(const Pose& pose) {
  double legs = 0;
  for (int k : {kLeftThigh, kRightThigh, kLeftShank, kRightShank}) {
    legs += kLinks[k].in(pose).norm();
  }
  return kAnkleHeight + 0.5 * legs + (pose.col(kNeck) - kPelvis.in(pose)).norm() +
         (pose.col(kHeadTop) - pose.col(kNeck)).norm();
}

}  // namespace limbwise::body
