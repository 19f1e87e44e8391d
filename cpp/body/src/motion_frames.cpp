#include "limbwise/body/motion_frames.hpp"

#include <Eigen/Geometry>

#include "limbwise/runtime/threads.hpp"

namespace limbwise::body {
namespace {

using Eigen::Vector3d;

constexpr std::size_t kFramesInTask = 2048;
// Metres. A marker that is nearer to the joint's centre stands for the centre, and shows no axis.
constexpr double kShortestAxis = 0.01;

/// A left segment, and the landmark beside the joint at its end. An elbow's marker will not do: it
/// lies up to 30 degrees round from the axis.
constexpr std::array<std::array<int, 2>, 2> kLateralMarks = {{
    {Segment::kLeftThigh, kLeftLateralKnee},
    {Segment::kLeftShank, kLeftLateralAnkle},
}};

}  // namespace

Twists measured_twists(const MotionView& motion, std::size_t frame) {
  Twists twists;
  twists.fill(Vector3d::Constant(NAN));
  const Vector3d left = motion.landmark(kLeftAsis, frame), back = motion.landmark(kSacrum, frame);
  twists[Segment::kPelvis] = (motion.landmark(kRightAsis, frame) - back).cross(left - back);
  for (const auto [segment, mark] : kLateralMarks) {
    for (int side = 0; side < 2; ++side) {
      const Vector3d outward = motion.landmark(mark + side, frame) -
                               motion.poses[frame].col(kSegments[segment + side].end);
      if (outward.squaredNorm() > kShortestAxis * kShortestAxis) {
        twists[segment + side] = (side ? -1 : 1) * outward;
      }
    }
  }
  for (int s = 0; s < kSegmentCount; ++s) {
    if (motion.rotations[s].empty()) continue;
    const Vector3d axis = motion.rotations[s][frame].col(twist_reference(s));
    if (!axis.hasNaN()) twists[s] = axis;
  }
  return twists;
}

std::vector<Frames> motion_frames(const MotionView& motion) {
  std::vector<Frames> frames(motion.poses.size());
  runtime::parallel_ranges(frames.size(), kFramesInTask, [&](std::size_t first, std::size_t end) {
    for (std::size_t t = first; t < end; ++t) {
      frames[t] = segment_frames(motion.poses[t], measured_twists(motion, t));
    }
  });
  return frames;
}

}  // namespace limbwise::body
