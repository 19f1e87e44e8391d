#include "limbwise/lift/paper_chain.hpp"

#include <Eigen/Dense>
#include <algorithm>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

using namespace body;
using Eigen::Vector3d;

constexpr std::array<int, 4> kTorso = {kLeftShoulder, kRightShoulder, kLeftHip, kRightHip};
constexpr double kTorsoFlex = 0.02;       // Metres by which a real torso is not rigid.
constexpr double kIndependentViews = 10;  // A clip's frames tell as much as this many would.
constexpr double kMaxDeviation = 1.3;     // A first frame further from usual is not a standing one.

/// A usual adult of unit height, standing and facing the camera.
Pose usual_body() {
  LinkVectors links = LinkVectors::Zero();
  links.row(1) << 0, -0.294, 0, 0.174, 0.174, 0.158, 0.158, 0.241, 0.241, 0.25, 0.25, 0.027, 0.027,
      -0.101, -0.01, -0.094, -0.07;
  links(0, kHipLine) = 0.106;
  links(0, kShoulderLine) = 0.212;
  links(2, kLeftFoot) = links(2, kRightFoot) = -0.074;
  return assemble(Vector3d::Zero(), links);
}

bool shows_torso(const Observation& frame) {
  return std::ranges::all_of(kTorso, [&](int joint) { return frame.seen(joint); });
}

Pose rays_of(const Observation& frame) { return frame.xy.cast<double>().colwise().homogeneous(); }

/// The first pose: every joint at one depth, which the person's height gives.
Pose standing_pose(const Observation& frame, double height) {
  const Pose rays = rays_of(frame);
  const auto seen = [&](int k) {
    return frame.seen(kLinks[k].from.a) && frame.seen(kLinks[k].to.a);
  };
  const LinkVectors apparent = links_of(rays);
  LinkVectors links = height * links_of(usual_body());
  double metres = 0, tangents = 0;
  for (int k : {kTrunk, kLeftThigh, kRightThigh, kLeftShank, kRightShank}) {
    metres += seen(k) * links.col(k).norm();
    tangents += seen(k) * apparent.col(k).norm();
  }
  require(tangents > 1e-4, "the keypoints of the first frame all lie on one spot");
  const double depth = metres / tangents;
  for (int k = 0; k < kLinkCount; ++k) {
    if (!seen(k) || k == kLeftFoot || k == kRightFoot) continue;
    const Vector3d flat = depth * apparent.col(k);
    const double usual = links.col(k).norm(), ratio = flat.norm() / usual;
    links.col(k) = ratio > kMaxDeviation ? flat / ratio : flat;
    if (ratio < 1 / kMaxDeviation) links(2, k) = -usual * std::sqrt(1 - ratio * ratio);
  }
  return assemble(depth * kPelvis.in(rays), links);
}

}  // namespace

std::array<double, 2> limb_depths(const Vector3d& parent, const Vector3d& ray, double length) {
  const double nearest = parent.dot(ray) / ray.squaredNorm();
  const double spare = length * length - (nearest * ray - parent).squaredNorm();
  const double reach = std::sqrt(std::max(spare, 0.0) / ray.squaredNorm());
  return {nearest - reach, nearest + reach};
}

double solve_torso(const Eigen::Matrix<double, 3, 4>& rays, const Eigen::Matrix4d& distances,
                   Eigen::Vector4d& depths) {
  double chi_square = 0;
  for (int step = 0; step < 30; ++step) {
    // Damped, since a torso that faces the camera leaves its depths undetermined to first order.
    Eigen::Matrix4d normal = 1e-3 * Eigen::Matrix4d::Identity();
    Eigen::Vector4d gradient = Eigen::Vector4d::Zero();
    chi_square = 0;
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < a; ++b) {
        const Vector3d between = depths[a] * rays.col(a) - depths[b] * rays.col(b);
        const double length = std::max(between.norm(), 1e-9), residual = length - distances(a, b);
        Eigen::Vector4d jacobian = Eigen::Vector4d::Zero(), apart = jacobian;
        jacobian[a] = rays.col(a).dot(between) / length;
        jacobian[b] = -rays.col(b).dot(between) / length;
        apart[a] = 1;
        apart[b] = -1;
        normal += jacobian * jacobian.transpose() +
                  std::max(residual / length, 0.0) * apart * apart.transpose();
        gradient += residual * jacobian;
        chi_square += residual * residual;
      }
    }
    const Eigen::Vector4d change = normal.ldlt().solve(gradient);
    depths = (depths - change).cwiseMax(0.1);
    if (change.norm() < 1e-6) break;
  }
  return chi_square;
}

double lift_by_chain(std::span<const Observation> rays, double height, std::span<Pose> poses) {
  const auto first = std::ranges::find_if(rays, shows_torso);
  require(first != rays.end(), "the paper's method needs a frame with both shoulders and hips");
  Pose last = standing_pose(*first, height);
  const LinkLengths lengths = links_of(last).colwise().norm();
  Eigen::Matrix4d distances;
  for (int a = 0; a < 4; ++a) {
    distances.row(a) = (last(Eigen::all, kTorso).colwise() - last.col(kTorso[a])).colwise().norm();
  }

  double chi_square = 0, frames = 0;
  for (std::size_t t = 0; t < rays.size(); ++t) {
    poses[t].setConstant(NAN);
    if (!shows_torso(rays[t])) continue;
    const Pose seen = rays_of(rays[t]);
    Eigen::Vector4d depths = last(2, kTorso);
    chi_square += solve_torso(seen(Eigen::all, kTorso), distances, depths);
    ++frames;
    Pose& pose = poses[t];
    pose(Eigen::all, kTorso) = seen(Eigen::all, kTorso) * depths.asDiagonal();
    for (int k = kLeftUpperArm; k < kLinkCount; ++k) {
      const int joint = kLinks[k].to.a;
      const Vector3d parent = kLinks[k].from.in(pose), carried = parent + kLinks[k].in(last);
      pose.col(joint) = carried;
      if (!rays[t].seen(joint)) continue;
      const auto [near, far] = limb_depths(parent, seen.col(joint), lengths[k]);
      pose.col(joint) = seen.col(joint) * (carried.z() <= 0.5 * (near + far) ? near : far);
    }
    last = pose;
  }
  return chi_square / (kTorsoFlex * kTorsoFlex) * std::min(1.0, kIndependentViews / frames);
}

}  // namespace limbwise::lift
