#include "limbwise/measures/mobility/signals.hpp"

#include <Eigen/Geometry>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "measures/src/mobility/reading.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::mobility {
namespace {

using namespace body;
using Eigen::Vector3d;

constexpr double kBrief = 0.25, kLongestInterval = 1, kSameTime = 1e-4;  // Seconds.
constexpr double kUsualLeg = 0.84;

bool is_known(const auto& value) { return !std::isnan(value.sum()); }

/// A moment within an unbroken run of frames. `before` is the last frame up to it.
struct Moment {
  Times times;
  Run run;
  std::size_t before;
  double time, longest;

  /// Blends the nearest frames on either side in which `at(frame)` is known.
  template <class Value>
  Value blend(auto at) const {
    std::size_t a = before, b = before + 1;
    for (; !is_known(at(a)); --a) {
      if (a == run.first || time - times[a] > longest) return Value::Constant(NAN);
    }
    if (time - times[a] <= kSameTime) return at(a);
    while (b < run.end && times[b] - times[a] <= longest && !is_known(at(b))) ++b;
    if (b == run.end || times[b] - times[a] > longest) return Value::Constant(NAN);
    return at(a) + (time - times[a]) / (times[b] - times[a]) * (at(b) - at(a));
  }
};

void add_row(Signals& signals, const MotionView& motion, std::span<const Seen> seen,
             const Moment& now, bool is_break) {
  const bool is_late = now.time - now.times[now.before] > 1e-6;
  const std::size_t frame = std::min(now.before + is_late, now.times.size() - 1);
  signals.times.push_back(now.time), signals.frames.push_back(frame);
  Pose& pose = signals.poses.emplace_back(Pose::Constant(NAN));
  Seen& observed = signals.seen.emplace_back();
  for (int joint = 0; joint <= kWaist; ++joint) {  // The waist stands in for unseen hips.
    const auto at = [&](std::size_t t) { return motion.poses[t].col(joint); };
    if (!is_break) pose.col(joint) = now.blend<Vector3d>(at);
    observed[joint] = is_known(at(frame)) && (seen.empty() || seen[frame][joint]);
  }
  const auto add = [&]<class Value>(std::vector<Value>& rows, std::span<const Value> given) {
    if (given.empty()) return;
    const auto at = [&](std::size_t t) -> const Value& { return given[t]; };
    rows.push_back(is_break ? Value::Constant(NAN) : now.blend<Value>(at));
  };
  for (std::size_t i = 0; i < kLandmarkNames.size(); ++i) {
    add(signals.landmarks[i], motion.landmarks[i]);
  }
  for (int i = 0; i < kSegmentCount; ++i) add(signals.rotations[i], motion.rotations[i]);
}

void resample(Signals& signals, const MotionView& motion, std::span<const Seen> seen, Times cuts) {
  const Times times = motion.times;
  const double longest = std::clamp(2.5 * signals.step, kBrief, kLongestInterval) + kSameTime;
  const auto is_cut = [&](std::size_t t) { return std::ranges::binary_search(cuts, times[t]); };
  std::vector<Run> runs;
  for (std::size_t t = 0; t < times.size(); ++t) {
    if (t == 0 || times[t] - times[t - 1] > longest || is_cut(t)) runs.push_back({t, t});
    ++runs.back().end;
  }
  const auto rows_of = [&](const Run& run) {
    return static_cast<Row>((times[run.end - 1] - times[run.first]) * kRate + 1e-3) + 1;
  };
  Row count = 0;
  for (const Run& run : runs) count += rows_of(run) + 1;
  signals.poses.reserve(count), signals.seen.reserve(count);

  runtime::PeriodicCheckpoint checkpoints(4096);
  for (const Run& run : runs) {
    if (run.first == 0 || is_cut(run.first)) signals.shots.push_back(signals.size());
    Moment now{times, run, run.first, 0, longest};
    for (Row row = 0, rows = rows_of(run); row <= rows; ++row) {
      checkpoints.step();
      now.time = times[run.first] + static_cast<double>(row) / kRate;
      // A cut leaves less room than a whole row.
      if (row == rows && run.end < times.size() && now.time > times[run.end] - kSameTime) {
        now.time = (signals.times.back() + times[run.end]) / 2;
      }
      while (now.before + 1 < run.end && times[now.before + 1] <= now.time + kSameTime) {
        ++now.before;
      }
      add_row(signals, motion, seen, now, row == rows);
    }
  }
  signals.shots.push_back(signals.size());
}

Vector3d pelvis_of(const Pose& pose) {
  const Vector3d middle = kPelvis.in(pose);
  return is_known(middle) ? middle : pose.col(is_known(pose.col(kLeftHip)) ? kLeftHip : kRightHip);
}

std::vector<Vector3d> facing(std::span<const Pose> poses) {
  std::vector<double> x(poses.size()), z(poses.size());
  for (std::size_t t = 0; t < poses.size(); ++t) {
    const Vector3d left = torso_frame(poses[t]).col(0);
    x[t] = -left.z(), z[t] = left.x();
  }
  x = smoothed(x, kRate / 3), z = smoothed(z, kRate / 3);
  std::vector<Vector3d> ahead(poses.size());
  for (std::size_t t = 0; t < poses.size(); ++t) ahead[t] = Vector3d(x[t], 0, z[t]).normalized();
  return ahead;
}

double leg_length(std::span<const Pose> poses) {
  Mean bone;
  for (std::size_t t = 0; t < poses.size(); t += 7) {
    for (int link = kLeftThigh; link <= kRightShank; ++link) {
      bone.add(kLinks[link].in(poses[t]).norm());
    }
  }
  return bone.value() > 1e-6 ? 2 * bone.value() : kUsualLeg;
}

}  // namespace

Signals::Signals(const MotionView& motion, std::span<const Seen> observed, Times cuts) {
  check_times(motion.times);
  const std::size_t count = motion.times.size();
  require(count > 0 && motion.poses.size() == count, "there must be one pose for each time");
  require(observed.empty() || observed.size() == count, "`seen` must have a row for each time");
  if (!cuts.empty()) check_times(cuts);
  std::vector<double> steps(count - 1);
  for (std::size_t t = 1; t < count; ++t) steps[t - 1] = motion.times[t] - motion.times[t - 1];
  step = steps.empty() ? 1.0 / kRate : median(steps);
  resample(*this, motion, observed, cuts);
  pelvis.reserve(poses.size());
  for (const Pose& pose : poses) pelvis.push_back(pelvis_of(pose));
  ahead = facing(poses);
  leg = leg_length(poses);
}

double Signals::time(double row) const {
  if (std::isnan(row)) return NAN;
  const Row whole = static_cast<Row>(std::clamp<double>(row, 0, size() - 1));
  return times[whole] + (row - whole) / kRate;
}

double Signals::row(double time) const {
  const Row before = clamped(std::ranges::upper_bound(times, time) - times.begin() - 1);
  return before + std::clamp((time - times[before]) * kRate, 0.0, 1.0);
}

Row Signals::nearest_row(double time) const {
  return clamped(std::ranges::lower_bound(times, time - 0.5 / kRate) - times.begin());
}

Rows Signals::rows(double start, double end) const {
  return {std::ranges::lower_bound(times, start - 1e-6) - times.begin(),
          std::ranges::lower_bound(times, end + 1e-6) - times.begin()};
}

Vector3d Signals::joint(int joint, double row) const {
  if (!(row >= 0 && row < size() - 1)) return Vector3d::Constant(NAN);
  const Row whole = static_cast<Row>(row);
  const Vector3d here = poses[whole].col(joint);
  return row == whole ? here : here + (row - whole) * (poses[whole + 1].col(joint) - here);
}

double Signals::hip_height(Row row) const {
  const double left = poses[row](1, kLeftAnkle), right = poses[row](1, kRightAnkle);
  return std::isnan(left + right) ? NAN : (pelvis[row].y() - std::min(left, right)) / leg;
}

bool Signals::inferred(Row first, Row last, std::span<const int> joints) const {
  first = std::max<Row>(first, 0), last = std::min(last, size() - 1);
  return first <= last && std::ranges::any_of(joints, [&](int joint) {
           require(joint >= 0 && joint < kJoints, "there is no such joint");
           Row filled = 0;
           for (Row row = first; row <= last; ++row) {
             filled += !seen[row][joint] && !std::isnan(poses[row](0, joint));
           }
           return 10 * filled > last + 1 - first;
         });
}

}  // namespace limbwise::mobility
