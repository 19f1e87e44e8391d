// Undoing a camera's turn and zoom, so that its rays are those of a camera that stands still.
// A turn moves near and far things alike, so the background shows it. A step aside does not.
#pragma once

#include "limbwise/body/camera.hpp"
#include "limbwise/lift/estimate.hpp"

namespace limbwise::lift {

/// How the background has moved at the picture's centre, summed over the frames so far.
struct BackgroundMove {
  double right, down;  ///< Pixels.
  double roll;         ///< Degrees clockwise.
  double zoom;
};

/// The real camera in one frame.
struct Viewpoint {
  body::Placement placement;  ///< From the poses' axes to its own.
  double zoom = 1;            ///< Its focal length over the lens's.

  /// Keeps the picture the same when the pose is changed to turn * pose + shift.
  void move_with(const Eigen::Matrix3d& turn, const Eigen::Vector3d& shift) {
    placement.rotation *= turn.transpose();
    placement.translation -= placement.rotation * shift;
  }
};

/// One shot's viewpoints, about the steady camera: the real one at the middle of its sweep.
/// False, and nothing is written, if the path has a gap or no steady camera could see all `rays`.
bool follow_camera(std::span<const BackgroundMove> path, double focal,
                   std::span<const Observation> rays, std::span<Viewpoint> viewpoints);

/// From the real camera's rays to the steady one's, and back.
void steady(const Viewpoint& viewpoint, Observation& rays);
void unsteady(const Viewpoint& viewpoint, Observation& rays);

/// Whether the camera went along with the person, and so only seemed to turn: its sweep is wide,
/// and feet that the network believes planted slide in the steady camera's `poses`.
bool camera_travels(body::Times times, std::span<const body::Run> runs,
                    std::span<const Estimate> estimates, std::span<const body::Pose> poses,
                    std::span<const Viewpoint> viewpoints);

}  // namespace limbwise::lift
