#include "limbwise/formats/animation.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>

#include "limbwise/formats/poser.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::exports {
namespace {

using Eigen::Vector3d;

constexpr std::size_t kSampleSize = 32;

Vector3d seen_from(const BoneState& bone, const Vector3d& point) {
  return bone.axes.transpose() * (point - bone.place);
}

/// The track of extra point `index`, of `count`, with its parent and offset.
Track attach(Poser poser, std::span<const body::Pose> poses, std::span<const Vector3d> extras,
             std::size_t index, std::size_t count) {
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < poses.size(); ++i) {
    if (!std::isnan(extras[i * count + index].sum())) shown.push_back(i);
  }
  const std::vector<std::size_t> sample = spread_over(shown, kSampleSize);
  std::vector<Eigen::Matrix3Xd> seen(kBones, Eigen::Matrix3Xd(3, sample.size()));
  std::array<bool, kBones> exists = {true};
  for (int i = 0; i < std::ssize(sample); ++i) {
    poser.follow(poses[sample[i]], i);
    for (int bone = 0; bone < kBones; ++bone) {
      seen[bone].col(i) = seen_from(poser[bone], extras[sample[i] * count + index]);
      const int joint = kBoneRules[bone].joint;
      exists[bone] |= joint >= 0 && !std::isnan(poses[sample[i]](0, joint));
    }
  }
  Track track{kHips, Vector3d::Zero(), {}, {}};
  double least = INFINITY;
  for (int bone = 0; bone < kBones && !sample.empty(); ++bone) {
    const Vector3d mean = seen[bone].rowwise().mean();
    // Where several bones move alike, the nearest wins.
    const double cost = (seen[bone].colwise() - mean).colwise().norm().mean() + 0.05 * mean.norm();
    if (!exists[bone] || cost >= least) continue;
    least = cost;
    track.parent = bone;
    track.offset = mean;
  }
  return track;
}

/// A rigid bone's error moves everything below it, so the bones of a chain share the tolerance.
void make_rigid_where_possible(std::vector<Track>& tracks) {
  std::vector<double> errors(tracks.size());
  for (std::size_t bone = 1; bone < tracks.size(); ++bone) {
    Track& track = tracks[bone];
    double squared = 0;
    for (const Vector3d& shift : track.shifts) {
      squared = std::max(squared, (shift - track.offset).squaredNorm());
    }
    errors[bone] = errors[track.parent];
    if (errors[bone] + std::sqrt(squared) > kRigidTolerance) continue;
    errors[bone] += std::sqrt(squared);
    track.shifts = {};
  }
}

/// Most bones of a lifted motion never leave their offset, and so never take memory.
void add_shift(Track& track, std::size_t frame, std::size_t frames, const Vector3d& shift) {
  if (track.shifts.empty()) {
    if (track.parent >= 0 && (shift - track.offset).squaredNorm() < 1e-12) return;
    track.shifts.reserve(frames);
    track.shifts.assign(frame, track.offset);
  }
  track.shifts.push_back(shift);
}

void add_turn(Track& track, const Eigen::Matrix3d& turn) {
  const Quaternion quaternion = Eigen::Quaterniond(turn).coeffs().cast<float>();
  const float nearness = track.turns.empty() ? quaternion.w() : quaternion.dot(track.turns.back());
  track.turns.push_back(nearness < 0 ? Quaternion(-quaternion) : quaternion);
}

}  // namespace

std::vector<Track> animate(body::Times times, std::span<const body::Pose> poses,
                           std::span<const Vector3d> extras) {
  body::check_times(times);
  const std::size_t frames = times.size(), count = extras.size() / frames;
  require(poses.size() == frames && extras.size() == count * frames, "each time needs one pose");
  Poser poser(poses);
  std::vector<Track> tracks;
  for (int bone = 0; bone < kBones; ++bone) {
    tracks.push_back({kBoneRules[bone].parent, poser[bone].offset, {}, {}});
    if (!is_leaf(bone)) tracks[bone].turns.reserve(frames);
  }
  for (std::size_t i = 0; i < count; ++i) tracks.push_back(attach(poser, poses, extras, i, count));

  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (frame % 1024 == 0) runtime::checkpoint();
    poser.follow(poses[frame], times[frame]);
    for (int bone = 0; bone < kBones; ++bone) {
      add_shift(tracks[bone], frame, frames, poser[bone].shift);
      if (!is_leaf(bone)) add_turn(tracks[bone], poser[bone].turn);
    }
    for (std::size_t i = 0; i < count; ++i) {
      Track& track = tracks[kBones + i];
      const Vector3d shift = seen_from(poser[track.parent], extras[frame * count + i]);
      const Vector3d held = track.shifts.empty() ? track.offset : track.shifts.back();
      add_shift(track, frame, frames, std::isnan(shift.sum()) ? held : shift);
    }
  }
  make_rigid_where_possible(tracks);
  return tracks;
}

}  // namespace limbwise::exports
