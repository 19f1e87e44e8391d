// What the network believes about a frame, in the real camera's axes.
#pragma once

#include <span>
#include <vector>

#include "limbwise/body/timeline.hpp"
#include "limbwise/lift/network.hpp"

namespace limbwise::lift {

/// Lengths are for a person of this height until the very last step.
inline constexpr double kModelStature = body::kDefaultHeight;

inline constexpr int kMaxPasses = 4;

/// The joints that can be planted: both ankles, then both toes.
inline constexpr int kFirstFootJoint = body::kLeftAnkle, kFootJoints = 4;

/// Spreads are expected errors, in metres. It holds only floats, so that estimates can be mixed.
struct Estimate {
  Eigen::Matrix<float, 3, body::kJoints> joints;
  JointValues ray_spread;                                ///< Across the line of sight.
  JointValues joint_spread;                              ///< In 3D, relative to the pelvis.
  Eigen::Array<float, body::kLinkCount, 1> link_spread;  ///< Of each link's depth.
  Eigen::Vector3f up;
  Eigen::Vector3f velocity;                                       ///< Of the pelvis.
  Eigen::Array<float, kFootJoints, 1, Eigen::DontAlign> contact;  ///< Probabilities.
  float pelvis_height;

  /// The ankle is at its standing height only while the whole foot is down. Side 0 is left.
  double flat_foot(int side) const { return contact[side] * contact[side + 2]; }
  body::Pose pose() const { return joints.cast<double>(); }
  Eigen::Vector3f pelvis() const {
    return 0.5f * (joints.col(body::kLeftHip) + joints.col(body::kRightHip));
  }
};

Estimate decode(const NetworkOutput& output, const Features& features, const VirtualCamera& camera);

/// As a mirror would show them: x negated, and left and right exchanged.
Observation mirrored(const Observation& rays);
Estimate mirrored(Estimate estimate);

/// (1 - share) * a + share * b.
Estimate mix(const Estimate& a, const Estimate& b, float share);

/// At a fractional row. Catmull-Rom for the joints, which keeps peaks; linear for the rest, which
/// keeps their ranges.
Estimate between(std::span<const Estimate> frames, double step);

/// The rays at `time`, from the frames around it.
Observation tick_at(body::Times times, std::span<const Observation> rays, double time);

/// Runs the network over an unbroken run of frames, and gives one estimate a frame. It is the
/// mean of up to `kMaxPasses` passes, which see the run shifted in time and mirrored.
void estimate_run(const Network& network, body::Times times, std::span<const Observation> rays,
                  bool from_detector, int passes, std::span<Estimate> estimates);

}  // namespace limbwise::lift
