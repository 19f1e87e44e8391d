#include "limbwise/search/descriptor.hpp"

#include <Eigen/Geometry>

#include "limbwise/body/inverse_kinematics.hpp"
#include "limbwise/body/shots.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::search {
namespace {

using namespace body;
using PartVectors = Eigen::Matrix<double, 3, kParts>;

constexpr double kLongestGap = 0.5;
// Velocity, in trunk lengths a second, counts ever less past this, so that pace matters little.
constexpr double kBriskSpeed = 2.5, kVelocityWeight = 0.7;
// Likewise: a foot that is much slower is planted, and one that is much faster swings.
constexpr double kLiftOffSpeed = 0.7;
constexpr std::size_t kStepsInTask = 2048;

bool has_torso(const Pose& pose) { return heading_frame(links_of(pose)).allFinite(); }

/// The pose at a time, each joint from the frames that have it.
Pose pose_at(Times times, std::span<const Pose> poses, double time) {
  Pose sum = Pose::Zero();
  Eigen::Array<double, 1, kJoints> weights = Eigen::Array<double, 1, kJoints>::Zero();
  double total = 0;
  blend_at(times, time, 1 / kRate, [&](std::size_t frame, double weight) {
    total += weight;
    for (int j = 0; j < kLeftToe; ++j) {
      if (!std::isfinite(poses[frame].col(j).sum())) continue;
      sum.col(j) += weight * poses[frame].col(j);
      weights[j] += weight;
    }
  });
  // A joint from only some of the frames would lag behind a moving body.
  weights = (weights > 0.7 * total).select(weights, NAN);
  return sum.array().rowwise() / weights;
}

Descriptor describe_step(const Pose& pose, const Pose& velocities) {
  PartVectors parts;
  for (int limb = 0; limb < kTrunkPart; ++limb)
    parts.col(limb) = kLinks[kLeftUpperArm + limb].in(pose);
  parts.col(kTrunkPart) = kLinks[kTrunk].in(pose);
  const double trunk = parts.col(kTrunkPart).norm();
  const Eigen::Vector3d speed = kPelvis.in(velocities) / trunk;
  for (int part = 0; part < kDirections; ++part) parts.col(part) /= parts.col(part).norm();
  parts.col(kVelocityPart) = kVelocityWeight * speed / std::hypot(speed.norm(), kBriskSpeed);

  const Eigen::Matrix3d heading = heading_frame(links_of(pose)).transpose();
  Descriptor step;
  Eigen::Matrix<float, 3, kParts>::Map(step.data()) = (heading * parts).cast<float>();
  for (int side = 0; side < 2; ++side) {
    const double square = (velocities.col(kLeftAnkle + side) / trunk).squaredNorm();
    step[kLeftFootSpeed + side] = square / (square + kLiftOffSpeed * kLiftOffSpeed);
    step[kLeftElbowBend + side] = (parts.col(side) - parts.col(2 + side)).norm() / 2;
  }
  return step;
}

double tick_time(Times times, double origin, std::size_t tick) {
  return std::min(origin + tick / kRate, times.back());
}

/// Fills `steps` with the ticks from `first` on.
void describe_ticks(Times times, std::span<const Pose> poses, double origin, std::size_t first,
                    std::span<Descriptor> steps) {
  const auto time_of = [&](std::size_t tick) { return tick_time(times, origin, tick); };
  Pose now = pose_at(times, poses, time_of(first));
  Pose before = pose_at(times, poses, time_of(first - (first > 0)));
  for (std::size_t i = first; i < first + steps.size(); ++i) {
    const Pose next = pose_at(times, poses, time_of(i + 1));
    const double seconds = time_of(i + 1) - time_of(i - (i > 0));
    steps[i - first] = describe_step(now, (next - before) / seconds);
    before = now;
    now = next;
  }
}

Passage describe_run(Times times, std::span<const Pose> poses) {
  Passage passage{times.front(), times.back(), std::vector<Descriptor>(tick_count(times, kRate))};
  runtime::parallel_ranges(passage.steps.size(), kStepsInTask, [&](auto first, auto end) {
    describe_ticks(times, poses, times[0], first, Run{first, end}.of(passage.steps));
  });
  return passage;
}

}  // namespace

std::vector<Passage> describe(Times times, std::span<const Pose> poses,
                              std::span<const double> cuts) {
  require(times.size() == poses.size(), "the poses and their times differ in number");
  check_times(times);
  std::vector<Passage> passages;
  for (const Run& shot : shots_of(times, cuts)) {
    const auto own_times = shot.of(times);
    const auto own = shot.of(poses);
    for (const Run& run :
         find_runs(own_times, kLongestGap, [&](auto t) { return has_torso(own[t]); })) {
      passages.push_back(describe_run(run.of(own_times), run.of(own)));
    }
  }
  require(!passages.empty(), "no frame of the motion has both shoulders and both hips");
  return passages;
}

std::optional<Descriptor> describe(const Pose& pose) {
  if (!has_torso(pose)) return std::nullopt;
  return describe_step(pose, Pose::Constant(NAN));
}

Descriptor mirrored(const Descriptor& step) {
  Descriptor mirror;
  for (int part = 0; part < kParts; ++part) {
    const float* from = &step[3 * (part < kTrunkPart ? part ^ 1 : part)];
    mirror[3 * part] = -from[0];
    mirror[3 * part + 1] = from[1];
    mirror[3 * part + 2] = from[2];
  }
  for (int d = kLeftFootSpeed; d < kDimensions; ++d) mirror[d] = step[d ^ 1];
  return mirror;
}

std::vector<LiveDescriber::TimedStep> LiveDescriber::push(double time, const Pose& pose) {
  require(std::abs(time) < 1e10, "a frame's time must be a number of seconds");
  require(!latest_ || time - *latest_ >= 1e-6, "each frame's time must be after the last one's");
  latest_ = time;
  std::vector<TimedStep> timed_steps;
  if (usable_ > 0 && time - times_[usable_ - 1] > kLongestGap + 1e-9) timed_steps = finish();
  const bool usable = has_torso(pose);
  if (usable_ == 0 && !usable) return timed_steps;
  if (usable_ == 0) origin_ = time;
  times_.push_back(time);
  poses_.push_back(pose);
  if (usable) usable_ = times_.size();
  // A step needs the pose of the next tick, and that needs frames up to the tick after.
  const double ticks = std::floor((times_[usable_ - 1] - origin_) * kRate);
  return ticks > described_ + 1 ? describe_until(ticks - 1) : timed_steps;
}

std::vector<LiveDescriber::TimedStep> LiveDescriber::finish() {
  if (usable_ == 0) return {};
  auto timed_steps = describe_until(tick_count(std::array{origin_, times_[usable_ - 1]}, kRate));
  timed_steps.back().ends_passage = true;
  times_.clear();
  poses_.clear();
  usable_ = described_ = 0;
  return timed_steps;
}

std::vector<LiveDescriber::TimedStep> LiveDescriber::describe_until(std::size_t end) {
  const Times times(times_.data(), usable_);
  std::vector<Descriptor> steps(end - described_);
  describe_ticks(times, poses_, origin_, described_, steps);
  std::vector<TimedStep> timed_steps;
  for (const Descriptor& step : steps) {
    timed_steps.push_back({tick_time(times, origin_, described_++), step, false});
  }
  const auto needed = std::ranges::lower_bound(times, origin_ + (described_ - 3.0) / kRate);
  const auto stale = std::max<std::ptrdiff_t>(needed - times.begin() - 1, 0);
  times_.erase(times_.begin(), times_.begin() + stale);
  poses_.erase(poses_.begin(), poses_.begin() + stale);
  usable_ -= stale;
  return timed_steps;
}

}  // namespace limbwise::search
