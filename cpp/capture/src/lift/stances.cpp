#include "capture/src/lift/stances.hpp"

#include <ranges>

#include "limbwise/body/model.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Vector3d;

constexpr double kLikely = 0.5;  // The network's belief in a contact.
// Metres by which a planted joint may seem to wander, and metres a second. Depth is less sure.
constexpr double kReach = 0.05;
constexpr double kTopSpeed = 0.25;
constexpr double kDepthSlack = 3;
// Metres by which an ankle may rise over its toe: from its own flat, and from the usual.
constexpr double kRaisedHeel = 0.015;
constexpr double kSteepest = 0.035;
constexpr double kSureSpread = 0.025;  // Metres. A foot that is seen this well has all our trust.
// Seconds: over which speed is taken; the briefest stance; a lapse that does not end one; and what
// a foot needs to get from one place to the next.
constexpr double kSpeedSpan = 0.05, kBriefest = 0.1, kLapse = 0.25, kShuffle = 0.15;

double apparent_length(const Vector3d& move, const Vector3d& place) {
  const double depth = move.dot(place.normalized());
  return std::sqrt(move.squaredNorm() - depth * depth * (1 - 1 / (kDepthSlack * kDepthSlack)));
}

double speed_at(body::Times times, const body::Run& run, std::span<const body::Pose> poses,
                std::size_t t, int joint) {
  const auto own = run.of(times);
  const auto frame_at = [&](double time) {
    return run.first + (std::ranges::lower_bound(own, time) - own.begin());
  };
  const std::size_t before = std::min(frame_at(times[t] - kSpeedSpan), t - (t > run.first));
  const std::size_t after =
      std::min(std::max(frame_at(times[t] + kSpeedSpan) - 1, t + 1), run.end - 1);
  const Vector3d move = poses[after].col(joint) - poses[before].col(joint);
  return after > before
             ? apparent_length(move, poses[t].col(joint)) / (times[after] - times[before])
             : 0;
}

/// Metres by which the ankle is higher over its toe than on a usual flat foot.
double heel_rise(const body::Pose& pose, int side, const Vector3d& up) {
  return up.dot(pose.col(body::kLeftAnkle + side) - pose.col(body::kLeftToe + side)) -
         (body::kAnkleHeight - body::kToeHeight);
}

double trust_in(const Stance& stance, std::span<const Estimate> estimates,
                std::span<const Statuses> statuses) {
  const int ankle = stance.joint(0);
  double sum = 0;
  for (std::size_t t = stance.first; t <= stance.last; ++t) {
    const double sure = std::min(kSureSpread / estimates[t].ray_spread[ankle], 1.0);
    sum += sure * sure * (statuses[t][ankle] == Status::kSeen ? 1 : 0.2);
  }
  return sum / (stance.last - stance.first + 1);
}

/// A heel leaves the floor too slowly, and too little, for the other tests to tell.
void release_raised_heels(std::span<Stance> stances, int side, std::span<const body::Pose> poses,
                          const Vector3d& up) {
  const auto rise = [&](std::size_t t) { return heel_rise(poses[t], side, up); };
  auto own = std::views::filter(stances, [&](const Stance& stance) { return stance.side == side; });
  std::vector<double> rises;
  for (const Stance& stance : own) {
    std::ranges::transform(stance.frames[0], std::back_inserter(rises), rise);
  }
  if (rises.empty()) return;
  const double highest = quantile(rises, 0.2) + kRaisedHeel;
  for (Stance& stance : own) {
    std::erase_if(stance.frames[0], [&](std::size_t t) {
      return rise(t) > highest && std::ranges::binary_search(stance.frames[1], t);
    });
  }
}

}  // namespace

std::vector<Stance> find_stances(body::Times times, std::span<const body::Run> runs,
                                 std::span<const Estimate> estimates,
                                 std::span<const Statuses> statuses,
                                 std::span<const body::Pose> poses, const Vector3d& up) {
  std::vector<Stance> stances;
  for (const body::Run& run : runs) {
    for (int side = 0; side < 2; ++side) {
      Stance open{side, {}};
      Eigen::Matrix<double, 3, 2> sums = Eigen::Matrix<double, 3, 2>::Zero();
      double free_from = -INFINITY;
      const auto is_open = [&] { return !open.frames[0].empty() || !open.frames[1].empty(); };
      const auto close = [&] {
        if (is_open() && times[open.last] - times[open.first] >= kBriefest - 1e-6) {
          open.trust = trust_in(open, estimates, statuses);
          stances.push_back(open);
          free_from = times[open.last] + kShuffle;
        }
        open.frames = {};
        sums.setZero();
      };
      for (std::size_t t = run.first; t < run.end; ++t) {
        std::array<bool, 2> is_planted{};
        bool has_moved = is_open() && times[t - 1] - times[open.last] > kLapse;
        const double rise = heel_rise(poses[t], side, up);
        for (int end = 0; end < 2; ++end) {
          const int joint = open.joint(end);
          // The higher end of a steep foot is off the floor, however still it is.
          is_planted[end] = (end == 0 ? rise : -rise) < kSteepest &&
                            estimates[t].contact[joint - kFirstFootJoint] > kLikely &&
                            statuses[t][body::kLeftAnkle + side] != Status::kMissing &&
                            speed_at(times, run, poses, t, joint) < kTopSpeed;
          if (!is_planted[end] || open.frames[end].empty()) continue;
          const Vector3d place = poses[t].col(joint);
          has_moved |=
              apparent_length(place - sums.col(end) / open.frames[end].size(), place) > kReach;
        }
        if (has_moved) close();
        for (int end = 0; end < 2; ++end) {
          if (!is_planted[end] || times[t] < free_from) continue;
          if (!is_open()) open.first = t;
          open.last = t;
          open.frames[end].push_back(t);
          sums.col(end) += poses[t].col(open.joint(end));
        }
      }
      close();
    }
  }
  for (int side = 0; side < 2; ++side) release_raised_heels(stances, side, poses, up);
  std::ranges::stable_sort(stances, {}, &Stance::first);
  return stances;
}

}  // namespace limbwise::lift
