// A stretch of a clip at evenly spaced steps.
#pragma once

#include <Eigen/Core>
#include <span>

#include "limbwise/gesture/clip.hpp"

namespace limbwise::gesture {

/// One pose: a row a joint, a column an axis.
using Figure = Eigen::ArrayXXf;

struct Poses {
  Poses() = default;
  Poses(int steps, int joint_count, int axes)
      : values(steps, joint_count * axes), joints(joint_count) {}

  /// A row a step; the columns are every joint's x, then y, then z. Work runs along columns.
  Eigen::ArrayXXf values;
  int joints = 0;

  int steps() const { return static_cast<int>(values.rows()); }
  int axes() const { return static_cast<int>(values.cols()) / joints; }
  auto axis(int a) { return values.middleCols(a * joints, joints); }
  auto axis(int a) const { return values.middleCols(a * joints, joints); }
  auto path(int joint, int a) { return values.col(a * joints + joint); }
  auto path(int joint, int a) const { return values.col(a * joints + joint); }

  /// After `resample`, a joint is there at every step or at none.
  bool has(int joint) const { return !std::isnan(values(0, joint)); }
  Figure figure(int step) const { return values.row(step).reshaped(joints, axes()); }
  Figure mean_figure() const { return values.colwise().mean().reshaped(joints, axes()); }

  /// Between two joints, at each step.
  Eigen::ArrayXf distances(int from, int to) const;
  /// Maps every position by a square matrix.
  void transform(const Eigen::MatrixXf& matrix);
};

/// The listed joints over `window`; beyond its ends the clip holds still. A joint that is hidden
/// for a while travels with the others. The origin is moved near the body.
Poses resample(const Clip& clip, std::span<const int> joints, Interval window, int steps);

/// Turns by `radians` from axis `from` towards axis `to`.
Eigen::MatrixXf rotation(int axes, int from, int to, float radians);

}  // namespace limbwise::gesture
