#include "limbwise/formats/keyframes.hpp"

#include <Eigen/Geometry>
#include <algorithm>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::formats {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;
using Axes = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

constexpr std::array<std::size_t, 3> kComponents = {3, 4, 3};

/// `key` is the last one at or before the previous time asked for, and is moved on.
template <int kSize>
Eigen::Matrix<double, kSize, 1> value_at(const Track& track, double time, std::size_t& key) {
  using Value = Eigen::Matrix<double, kSize, 1>;
  const bool is_spline = track.interpolation == Interpolation::kCubicSpline;
  const auto row = [&](std::size_t at, int part = 1) -> Value {
    return Eigen::Map<const Value>(&track.values[kSize * (is_spline ? 3 * at + part : at)]);
  };
  while (key + 1 < track.times.size() && track.times[key + 1] <= time) ++key;
  if (key + 1 == track.times.size() || time <= track.times[key] ||
      track.interpolation == Interpolation::kStep) {
    return row(key);
  }
  const double step = track.times[key + 1] - track.times[key];
  const double t = (time - track.times[key]) / step, rest = 1 - t;
  if (is_spline) {
    return rest * rest * ((1 + 2 * t) * row(key) + t * step * row(key, 2)) +
           t * t * ((1 + 2 * rest) * row(key + 1) - rest * step * row(key + 1, 0));
  }
  if constexpr (kSize == 4) {
    return Eigen::Quaterniond(row(key)).slerp(t, Eigen::Quaterniond(row(key + 1))).coeffs();
  }
  return rest * row(key) + t * row(key + 1);
}

struct Placed {
  Matrix3d linear;
  Vector3d origin;
  std::array<std::size_t, 3> keys = {};
};

}  // namespace

KeyedScene::KeyedScene(std::vector<KeyedNode> nodes, std::vector<double> times)
    : nodes_(std::move(nodes)), times_(std::move(times)) {
  const auto increase = [](const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) &&
           std::ranges::is_sorted(values);
  };
  require(increase(times_), "times must increase");
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    require(nodes_[node].parent < node, "a parent must come before its children");
    for (std::size_t i = 0; i < kComponents.size(); ++i) {
      const Track& track = nodes_[node].tracks[i];
      const std::size_t rows = track.interpolation == Interpolation::kCubicSpline ? 3 : 1;
      require(!track.times.empty() && increase(track.times), "the times of keys must increase");
      require(track.values.size() == track.times.size() * rows * kComponents[i],
              "an animation's keys and values differ in number");
    }
  }
}

void KeyedScene::locate(std::span<const int> chosen, double* points, std::span<const int> oriented,
                        double* axes) const {
  std::vector<bool> matters(nodes_.size());
  for (const auto some : {chosen, oriented}) {
    for (int node : some) {
      require(node < std::ssize(nodes_), "no such node");
      for (; node >= 0 && !matters[node]; node = nodes_[node].parent) matters[node] = true;
    }
  }
  std::vector<int> order;
  for (int node = 0; node < std::ssize(nodes_); ++node) {
    if (matters[node]) order.push_back(node);
  }
  std::vector<Placed> placed(nodes_.size());
  runtime::PeriodicCheckpoint checkpoints;
  for (std::size_t t = 0; t < times_.size(); ++t) {
    checkpoints.step();
    for (const int node : order) {
      const auto& [parent, tracks] = nodes_[node];
      auto& [linear, origin, keys] = placed[node];
      const Eigen::Quaterniond turn(value_at<4>(tracks[1], times_[t], keys[1]));
      origin = value_at<3>(tracks[0], times_[t], keys[0]);
      linear = turn.normalized().toRotationMatrix() *
               value_at<3>(tracks[2], times_[t], keys[2]).asDiagonal();
      if (parent < 0) continue;
      origin = placed[parent].origin + placed[parent].linear * origin;
      linear = placed[parent].linear * linear;
    }
    for (const int node : chosen) {
      const bool is_there = node >= 0 && placed[node].origin.cwiseAbs().sum() < 1e30;
      Eigen::Map<Vector3d>{points} = is_there ? placed[node].origin : Vector3d::Constant(NAN);
      points += 3;
    }
    for (std::size_t i = 0; i < oriented.size(); ++i) {
      Eigen::Map<Axes> own(axes + 9 * (i * times_.size() + t));
      own.setConstant(NAN);
      if (oriented[i] >= 0) own = placed[oriented[i]].linear.colwise().normalized().transpose();
    }
  }
}

}  // namespace limbwise::formats
