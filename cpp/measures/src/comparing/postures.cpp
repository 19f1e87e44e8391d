#include "measures/src/comparing/postures.hpp"

#include <bitset>
#include <ranges>
#include <utility>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::comparing {
namespace {

using Columns = std::bitset<kPostureSize>;

constexpr int kAnkles = Directions::SizeAtCompileTime;
// People hold their arms as they like in an exercise of the legs.
constexpr double kArmWeight = 0.6, kAnkleWeight = 0.5;
constexpr double kJitter = 0.3;  // A second: the speed of a lifted person who keeps still.

bool is_known(double value) { return std::abs(value) < 1e6; }

PostureTrack track_of(const Recording& recording) {
  recording.check();
  PostureTrack track{Postures(recording.poses.size()), {}};
  for (Row row = 0; row < std::ssize(recording.poses); ++row) {
    Posture& posture = track.postures[row];
    Directions::Map(posture.data()) = directions_of(recording.poses[row]);
    posture.head<3 * kThighs>() *= kArmWeight;
    for (int side = 0; side < 2; ++side) {
      const double ankle = recording.angles[column_of("left_ankle_flexion") + side][row];
      posture[kAnkles + side] = kAnkleWeight * ankle / body::kDegrees;
    }
    const auto is_shown = [&](int angle) { return is_known(recording.angles[angle][row]); };
    if (std::ranges::any_of(std::views::iota(0, kBasicAngles), is_shown)) {
      track.present.push_back(row);
    }
  }
  require(track.present.size() >= 2, "a recording needs two rows that show a joint's angle");
  return track;
}

Columns mostly_known(const PostureTrack& track) {
  std::array<std::size_t, kPostureSize> counts{};
  for (const Row row : track.present) {
    for (int c = 0; c < kPostureSize; ++c) counts[c] += is_known(track.postures[row][c]);
  }
  Columns known;
  for (int c = 0; c < kPostureSize; ++c) known[c] = 2 * counts[c] > track.present.size();
  return known;
}

void bridge_gaps(Postures& postures, const Columns& kept) {
  std::array<Row, kPostureSize> lasts;
  lasts.fill(-1);
  const Row count = std::ssize(postures);
  for (Row row = 0; row <= count; ++row) {
    for (int c = 0; c < kPostureSize; ++c) {
      if (row < count && !kept[c]) postures[row][c] = 0;
      if (row < count && !is_known(postures[row][c])) continue;
      const Row last = std::exchange(lasts[c], row);
      for (Row gap = last + 1; gap < row; ++gap) {
        const double from = postures[last < 0 ? row : last][c];
        const double to = postures[row == count ? last : row][c];
        postures[gap][c] = from + (to - from) * (gap - last) / (row - last);
      }
    }
  }
}

}  // namespace

void Recording::check() const {
  require(poses.size() >= 2 && angles.rows() == poses.size(),
          "a recording needs two poses or more, and angles for each");
  for (const CycleSet& set : sets) {
    require(set.exercise.cycle != Cycle::kWhole, "a set holds repetitions or strides");
    for (const auto& [start, turn, end] : set.cycles) {
      require(0 <= start && start <= turn && turn <= end && start < end && end <= poses.size() - 1,
              "a cycle must start, turn and end in that order, within its recording");
    }
  }
}

Directions directions_of(const body::Pose& pose) {
  const Eigen::Matrix3d torso = body::torso_frame(pose);
  Directions directions;
  for (int k = 0; k <= kVertical; ++k) {
    const Eigen::Vector3d bone =
        k == kVertical ? Eigen::Vector3d::UnitY() : body::kLinks[body::kLeftUpperArm + k].in(pose);
    const Eigen::Vector3d own = torso.transpose() * bone / std::max(bone.norm(), 1e-12);
    directions.col(k) = Eigen::Vector3d(own.z(), own.x(), own.y());
  }
  return directions;
}

Posture mirrored(const Posture& posture) {
  Posture image;
  for (int k = 0; k <= kVertical; ++k) {
    image.segment<3>(3 * k) = posture.segment<3>(3 * (k == kVertical ? k : k ^ 1));
    image[3 * k + 1] *= -1;
  }
  image[kAnkles] = posture[kAnkles + 1];
  image[kAnkles + 1] = posture[kAnkles];
  return image;
}

BeforeAndAfter<PostureTrack> shared_postures(const Recording& before, const Recording& after) {
  BeforeAndAfter<PostureTrack> tracks{track_of(before), track_of(after)};
  const Columns kept = mostly_known(tracks[0]) & mostly_known(tracks[1]);
  if ((kept & ~(Columns(0b111) << 3 * kVertical)).none()) return {};
  for (PostureTrack& track : tracks) bridge_gaps(track.postures, kept);
  return tracks;
}

std::vector<double> activity(Stretch postures) {
  // A running sum, so that a long recording passes through the cache once.
  constexpr Row kReach = 3;
  const Row count = std::ssize(postures);
  std::vector<double> steps(count);
  Posture sum = Posture::Zero(), last = sum;
  for (Row row = 0, first = 0, end = 0; row < count; ++row) {
    const Row half = std::min({kReach, row, count - 1 - row});
    while (end <= row + half) sum += postures[end++];
    while (first < row - half) sum -= postures[first++];
    const Posture steady = sum / (2 * half + 1);
    if (row) steps[row - 1] = std::max((steady - last).norm() - kJitter / kRate, 0.0);
    last = steady;
  }
  return steps;
}

}  // namespace limbwise::comparing
