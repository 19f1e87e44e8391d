#include "capture/src/lift/views/rig.hpp"

#include "limbwise/lift/focal_length.hpp"

namespace limbwise::lift {
namespace {

constexpr double kOnTime = 0.002;  // Seconds by which a run reaches past its last frame.
// Of the distance: the error in it, and what an unknown lens bends a ray by.
constexpr double kDistanceSpread = 0.02, kBearingSpread = 0.002;

}  // namespace

double Track::seconds() const {
  double total = 0;
  for (const body::Run& run : runs) total += times[run.end - 1] - times[run.first];
  return total;
}

const body::Run* Track::run_at(double time) const {
  const auto run = std::ranges::partition_point(
      runs, [&](const body::Run& one) { return times[one.end - 1] + kOnTime < time; });
  return run != runs.end() && times[run->first] - kOnTime <= time ? &*run : nullptr;
}

std::optional<Estimate> Track::at(double time) const {
  const body::Run* run = run_at(time);
  if (!run) return std::nullopt;
  const body::Times own = run->of(times);
  const std::size_t after = std::ranges::upper_bound(own, time) - own.begin();
  const Estimate estimate =
      after == 0 || after == own.size()
          ? run->of(estimates)[after - (after > 0)]
          : between(run->of(estimates),
                    after - 1 + (time - own[after - 1]) / (own[after] - own[after - 1]));
  return is_mirrored ? lift::mirrored(estimate) : estimate;
}

Track Track::mirrored() const {
  return {times, estimates, runs, {-up.x(), up.y(), up.z()}, focal_spread, !is_mirrored};
}

void Track::keep(double from, double to) {
  const std::size_t first = std::ranges::lower_bound(times, from) - times.begin();
  const std::size_t end = std::ranges::upper_bound(times, to) - times.begin();
  for (body::Run& run : runs) run = {std::max(run.first, first), std::min(run.end, end)};
  std::erase_if(runs, [](const body::Run& run) { return run.first >= run.end; });
}

Estimate Station::placed(Estimate estimate) const {
  if (zoom != 1) estimate = refocused(estimate, zoom);
  const Eigen::Matrix3f turn = rotation.cast<float>();
  estimate.joints = (float(size) * turn * estimate.joints).colwise() + position.cast<float>();
  estimate.up = turn * estimate.up;
  estimate.velocity = turn * estimate.velocity;
  return estimate;
}

std::optional<Estimate> Station::at(double time) const {
  const std::optional<Estimate> own = track->at(own_time(time));
  return own ? std::optional(placed(*own)) : std::nullopt;
}

std::vector<double> shared_times(const Station& a, const Station& b, std::size_t most) {
  std::vector<double> all;
  for (const body::Run& run : a.track->runs) {
    const double end = a.rig_time(a.track->times[run.end - 1]);
    for (double time = a.rig_time(a.track->times[run.first]); time <= end; time += kMomentStep) {
      if (b.track->run_at(b.own_time(time))) all.push_back(time);
    }
  }
  if (all.size() <= most) return all;
  // Unevenly, since a steady stride through a repeated movement could always meet the same phase.
  std::vector<double> chosen(most);
  for (std::size_t i = 0; i < most; ++i) {
    chosen[i] = all[std::size_t((i + std::fmod(0.618 * i * i, 1.0)) * all.size() / most)];
  }
  return chosen;
}

double shared_seconds(const Station& a, const Station& b) {
  return kMomentStep * shared_times(a, b).size();
}

RayError joint_error(const Estimate& estimate, int joint, const Eigen::Vector3d& position) {
  const double across = kAxisShare * estimate.ray_spread[joint];
  const double whole = estimate.joint_spread[joint] / kDistanceShare;
  return {(estimate.joints.col(joint).cast<double>() - position).normalized(),
          std::sqrt(std::max(whole * whole - 2 * across * across, across * across)), across};
}

RayError place_error(const Estimate& estimate, const Eigen::Vector3d& position) {
  const Eigen::Vector3d sight = estimate.pelvis().cast<double>() - position;
  return {sight.normalized(), kDistanceSpread * sight.norm(), kBearingSpread * sight.norm()};
}

}  // namespace limbwise::lift
