#include "limbwise/gesture/rig.hpp"

namespace limbwise::gesture {
namespace {

/// Relative to the rig's. A skeleton with no bones, such as one fingertip, is as large as its path.
float size_of(const Rig& rig, const Poses& poses) {
  if (rig.joints() == 1) {
    const float spread = (poses.values.rowwise() - poses.values.colwise().mean()).square().mean();
    return spread > 0 ? std::sqrt(spread) : 1;
  }
  float found = 0, usual = 0;
  for (int j = 1; j < rig.joints(); ++j) {
    if (!poses.has(j) || !poses.has(rig.parents[j])) continue;
    found += poses.distances(j, rig.parents[j]).mean();
    usual += rig.lengths[j];
  }
  return found / usual;
}

}  // namespace

Eigen::ArrayXf Rig::centre(const Poses& poses, int axis) const {
  Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(poses.steps());
  float total = 0;
  for (int j = 0; j < joints(); ++j) {
    if (!poses.has(j)) continue;
    sum += steadiness[j] * poses.path(j, axis);
    total += steadiness[j];
  }
  return sum / total;
}

bool Rig::normalise(Poses& poses) const {
  std::vector<int> unseen;
  for (int j = 0; j < joints(); ++j) {
    if (!poses.has(j)) unseen.push_back(j);
  }
  const float size = size_of(*this, poses);
  if (2 * std::ssize(unseen) > joints() || !(size > 1e-12f && size < 1e15f)) return false;

  Figure found = poses.mean_figure(), usual = rest_figure();
  Eigen::ArrayXf weights = Eigen::Map<const Eigen::ArrayXf>(steadiness.data(), joints());
  for (int j : unseen) weights[j] = 0, found.row(j) = 0;
  weights /= weights.sum();
  Eigen::Array3f usual_centre;
  for (int a = 0; a < axes; ++a) {
    const float middle = (weights * found.col(a)).sum();
    poses.axis(a) -= middle;
    found.col(a) -= middle;
    usual.col(a) -= usual_centre[a] = (weights * usual.col(a)).sum();
  }
  Eigen::MatrixXf turn = Eigen::MatrixXf::Identity(axes, axes);
  if (axes == 3 && removes_heading && joints() > 1) {
    const auto moment = [&](int a, int b) { return (weights * found.col(a) * usual.col(b)).sum(); };
    turn = rotation(3, 0, 2, std::atan2(moment(0, 2) - moment(2, 0), moment(0, 0) + moment(2, 2)));
  }
  poses.transform(removes_size ? turn / size : turn);

  // Parents come first, so a whole hidden limb hangs from the last joint that was seen.
  for (int a = axes - 1; a >= 0; --a) {  // x comes last, since it marks a joint as seen
    for (int j : unseen) {
      const int parent = parents[j];
      if (j == 0) poses.path(j, a) = centre(poses, a) + usual(j, a);
      if (j > 0) poses.path(j, a) = poses.path(parent, a) + (usual(j, a) - usual(parent, a));
    }
    poses.axis(a) += usual_centre[a];
  }
  return true;
}

Poses Rig::mirrored(const Poses& poses) const {
  Poses mirror = poses;
  for (int a = 0; a < axes; ++a) {
    for (int j = 0; j < joints(); ++j) mirror.path(j, a) = poses.path(twins[j], a);
  }
  mirror.axis(0) *= -1;
  return mirror;
}

}  // namespace limbwise::gesture
