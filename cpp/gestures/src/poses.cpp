#include "limbwise/gesture/poses.hpp"

#include "support/src/runtime/quantile.hpp"

namespace limbwise::gesture {
namespace {

constexpr double kSmoothing = 0.6;  // In steps: as much as training's samples are smoothed.

/// The pose at `time`, each joint from the frames around it that show that joint.
void blend(const Clip& clip, double time, double reach, Eigen::ArrayXd& pose) {
  pose.setZero();
  double total = 0;
  body::blend_at(clip.times, time, reach, [&](std::size_t frame, double weight) {
    pose += weight * clip.pose(frame);
    total += weight;
  });
  pose *= 1 / total;
  if (!std::isnan(pose.sum())) return;
  for (int joint = 0; joint < clip.joints; ++joint) {
    auto point = pose.segment(joint * clip.axes, clip.axes);
    if (!std::isnan(point.sum())) continue;
    point = total = 0;
    body::blend_at(clip.times, time, reach, [&](std::size_t frame, double weight) {
      if (!clip.seen(frame, joint)) return;
      point += weight * clip.pose(frame).segment(joint * clip.axes, clip.axes);
      total += weight;
    });
    point *= total > 0 ? 1 / total : NAN;
  }
}

/// Draws straight lines over NaN, and holds the first and last value.
void bridge(Eigen::Ref<Eigen::ArrayXf> values) {
  int last = -1;
  for (int i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    for (int k = last + 1; k < i; ++k) {
      values[k] =
          last < 0 ? values[i] : std::lerp(values[last], values[i], 1.f * (k - last) / (i - last));
    }
    last = i;
  }
  if (last >= 0) values.tail(values.size() - last).setConstant(values[last]);
}

/// Bridges each joint's gaps relative to the travel that the joints have in common.
void fill_gaps(Eigen::Ref<Eigen::ArrayXXf> axis) {
  Eigen::ArrayXf travel = Eigen::ArrayXf::Zero(axis.rows()), moves(axis.cols());
  for (int step = 1, last = 0; step < axis.rows(); ++step) {
    moves = axis.row(step) - axis.row(last);
    const auto end = std::remove_if(moves.begin(), moves.end(), [](float m) { return m != m; });
    if (end != moves.begin()) {
      travel[step] = travel[last] + median(std::span(moves.data(), end - moves.begin()));
    } else {
      travel[step] = axis.row(step).isNaN().all() ? NAN : travel[last];
    }
    if (!std::isnan(travel[step])) last = step;
  }
  bridge(travel);
  axis.colwise() -= travel;
  for (auto path : axis.colwise()) bridge(path);
  axis.colwise() += travel;
}

}  // namespace

Eigen::ArrayXf Poses::distances(int from, int to) const {
  Eigen::ArrayXf squares = (path(from, 0) - path(to, 0)).square();
  for (int a = 1; a < axes(); ++a) squares += (path(from, a) - path(to, a)).square();
  return squares.sqrt();
}

void Poses::transform(const Eigen::MatrixXf& matrix) {
  const Poses before = *this;
  for (int a = 0; a < axes(); ++a) {
    axis(a) = matrix(a, 0) * before.axis(0);
    for (int b = 1; b < axes(); ++b) axis(a) += matrix(a, b) * before.axis(b);
  }
}

Poses resample(const Clip& clip, std::span<const int> joints, Interval window, int steps) {
  Poses poses(steps, static_cast<int>(joints.size()), clip.axes);
  const double spacing = window.length() / (steps - 1);
  // Far from the origin, floats would lose the movement.
  Eigen::Array3d origin = Eigen::Array3d::Constant(NAN);
  Eigen::ArrayXd pose(clip.joints * clip.axes);
  for (int step = 0; step < steps; ++step) {
    blend(clip, window.start + step * spacing, kSmoothing * spacing, pose);
    for (int a = 0; a < clip.axes; ++a) {
      for (int j = 0; j < poses.joints; ++j) {
        const double value = pose[joints[j] * clip.axes + a];
        if (std::isnan(origin[a])) origin[a] = value;
        poses.path(j, a)[step] = static_cast<float>(value - origin[a]);
      }
    }
  }
  if (std::isnan(poses.axis(0).sum())) {
    for (int a = 0; a < clip.axes; ++a) fill_gaps(poses.axis(a));
  }
  return poses;
}

Eigen::MatrixXf rotation(int axes, int from, int to, float radians) {
  Eigen::MatrixXf matrix = Eigen::MatrixXf::Identity(axes, axes);
  matrix(from, from) = matrix(to, to) = std::cos(radians);
  matrix(to, from) = std::sin(radians);
  matrix(from, to) = -matrix(to, from);
  return matrix;
}

}  // namespace limbwise::gesture
