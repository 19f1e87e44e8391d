#include "limbwise/lift/smoother.hpp"

#include "limbwise/runtime/errors.hpp"

namespace limbwise::lift {
namespace {

// The first round expects the usual acceleration everywhere; the second, that of a calm joint plus
// a share of the square of what the first found. Metres a second squared.
constexpr float kTypicalAcceleration = 4, kCalm = 1.5f, kAccelerationGain = 0.7f;
constexpr float kAccelerationTime = 0.033f;  // Seconds for which an acceleration lasts.

constexpr double kJitterLeft = 0.75;  // The share of the keypoints' noise that the network passes.
constexpr double kMinNoise = 0.001, kMinDepthNoise = 0.008;
constexpr float kStiffest = 1e4f;  // Single precision could not solve a stiffer band.

}  // namespace

void PathSmoother::solve(std::size_t count) {
  for (std::size_t t = 0; t < count; ++t) {
    Row& row = rows_[t];
    const Lanes inverse = row.diagonal.inverse();
    const Lanes next = row.next * inverse, after_next = row.after_next * inverse;
    if (t + 1 < count) {
      rows_[t + 1].diagonal -= next * row.next;
      rows_[t + 1].next -= next * row.after_next;
      rows_[t + 1].value -= next * row.value;
    }
    if (t + 2 < count) {
      rows_[t + 2].diagonal -= after_next * row.after_next;
      rows_[t + 2].value -= after_next * row.value;
    }
    row = {inverse, next, after_next, row.value * inverse};
  }
  for (std::size_t t = count - 1; t-- > 0;) {
    rows_[t].value -= rows_[t].next * rows_[t + 1].value;
    if (t + 2 < count) rows_[t].value -= rows_[t].after_next * rows_[t + 2].value;
  }
}

void PathSmoother::smooth(body::Times times, double jitter, std::span<Estimate> estimates) {
  const std::size_t count = times.size();
  require(count <= rows_.size(), "the run is longer than the smoother was made for");
  if (count < 3) return;
  const float across = std::hypot(kJitterLeft * jitter, kMinNoise);
  const float along = std::hypot(kJitterLeft * jitter, kMinDepthNoise);
  const Lanes noise =
      Eigen::Array3f(across, across, along).transpose().square().replicate<body::kJoints, 1>();
  const auto measured = [&](std::size_t t) {
    Lanes lanes = estimates[t].joints.transpose();
    lanes.leftCols<2>().colwise() /= Eigen::Array<float, body::kJoints, 1>(lanes.col(2));
    return lanes;
  };

  for (int round = 0; round < 2; ++round) {
    // The unknowns are the changes to the paths, which keeps single precision enough.
    std::array<Lanes, 3> path = {Lanes::Zero(), measured(0), measured(1)};
    std::array<Lanes, 3> changes = {Lanes::Zero(), rows_[0].value, rows_[1].value};
    const Row blank{Lanes::Ones(), Lanes::Zero(), Lanes::Zero(), Lanes::Zero()};
    rows_[0] = rows_[1] = blank;
    for (std::size_t t = 1; t + 1 < count; ++t) {
      path = {path[1], path[2], measured(t + 1)};
      changes = {changes[1], changes[2], rows_[t + 1].value};
      rows_[t + 1] = blank;
      const float early = times[t] - times[t - 1], late = times[t + 1] - times[t],
                  span = (early + late) / 2;
      const float a = 1 / (early * span), c = 1 / (late * span), b = -a - c;
      const Lanes acceleration = a * (path[0] - path[1]) + c * (path[2] - path[1]);
      JointValues expected = JointValues::Constant(kTypicalAcceleration * kTypicalAcceleration);
      if (round > 0) {
        const Lanes found =
            (acceleration + a * changes[0] + b * changes[1] + c * changes[2]).square();
        expected = kCalm * kCalm +
                   kAccelerationGain *
                       ((found.col(0) + found.col(1)) * path[1].col(2).square() + found.col(2));
      }
      const Lanes weight =
          ((noise * (span / kAccelerationTime)).colwise() / expected).min(kStiffest / (b * b));
      Row &before = rows_[t - 1], &now = rows_[t], &after = rows_[t + 1];
      before.diagonal += a * a * weight;
      before.next += a * b * weight;
      before.after_next = a * c * weight;
      now.diagonal += b * b * weight;
      now.next += b * c * weight;
      after.diagonal += c * c * weight;
      before.value -= a * weight * acceleration;
      now.value -= b * weight * acceleration;
      after.value -= c * weight * acceleration;
    }
    solve(count);
  }
  for (std::size_t t = 0; t < count; ++t) {
    Lanes lanes = measured(t) + rows_[t].value;
    lanes.col(2) = lanes.col(2).max(0.05f);
    lanes.leftCols<2>().colwise() *= JointValues(lanes.col(2));
    estimates[t].joints = lanes.transpose();
  }
}

}  // namespace limbwise::lift
