#include "limbwise/formats/opensim.hpp"

#include <Eigen/Geometry>
#include <cmath>

#include "limbwise/body/swing.hpp"
#include "limbwise/formats/cardan.hpp"
#include "limbwise/formats/rotation_solver.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Matrix3d;
using Eigen::Vector3d;

/// The model's pelvis has its origin between the front of the hip bones.
const Vector3d kOriginFromHips(0.0563, 0.0785, 0);

Matrix3d body_axes(const Vector3d& up, const Vector3d& forward) {
  const Matrix3d axes = axes_from(up / up.norm(), forward);
  Matrix3d ordered;
  ordered << axes.col(1), axes.col(0), -axes.col(2);
  return ordered;
}

}  // namespace

std::vector<Coordinates> opensim_coordinates(Times times, std::span<const Pose> poses) {
  body::check_times(times);
  require(poses.size() == times.size(), "each time needs one pose");
  const double well_bent = std::cos(kWellBent / kDegrees);
  RotationSolver solver(poses);
  std::vector<Cardan> joints(6, Cardan({2, 0, 1}, true));
  std::vector<Coordinates> coordinates(poses.size());
  runtime::PeriodicCheckpoint checkpoints(1024);
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    const Pose& pose = poses[frame];
    checkpoints.step();
    solver.update(pose, times[frame]);
    const Vector3d hips = kLinks[kHipLine].in(pose), trunk = kLinks[kTrunk].in(pose);
    const Vector3d forward = hips.cross(trunk);
    const Matrix3d pelvis = body_axes(forward.cross(hips), forward);
    const Matrix3d torso = body_axes(trunk, kLinks[kShoulderLine].in(pose).cross(trunk));

    Eigen::Map<Eigen::Matrix<double, 3, 7>> out(coordinates[frame].data());
    out.col(0) = joints[0].update(pelvis);
    out.col(1) = kPelvis.in(pose) + pelvis * kOriginFromHips;
    out.col(2) = joints[1].update(pelvis.transpose() * torso);
    for (int limb = 0; limb < 4; ++limb) {
      const int side = limb % 2;
      const bool is_leg = limb < 2;
      const int bone = (is_leg ? kLeftUpLeg : kLeftArm) + side * kLimbBones;
      const Vector3d down = kLinks[(is_leg ? kLeftThigh : kLeftUpperArm) + side].in(pose);
      const Vector3d lower = kLinks[(is_leg ? kLeftShank : kLeftForearm) + side].in(pose);
      // The solver keeps its twist smooth, even where that means lagging behind the hinge.
      const bool is_bent =
          down.normalized().dot(lower.normalized()) < well_bent && down.cross(lower).norm() > 1e-9;
      const Vector3d front = is_bent ? Vector3d(is_leg ? -lower : lower) : solver[bone].axes.col(2);
      const Matrix3d axes = body_axes(-down, front);
      auto angles = out.col(3 + limb);
      angles = joints[2 + limb].update((is_leg ? pelvis : torso).transpose() * axes);
      if (side == 0) angles.tail<2>() *= -1;
      if (std::isnan(pose(0, kBoneDefinitions[bone + 2].joint))) angles[2] = NAN;
    }
  }
  return coordinates;
}

}  // namespace limbwise::formats
