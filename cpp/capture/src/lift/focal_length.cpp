#include "limbwise/lift/focal_length.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <cmath>

#include "limbwise/runtime/threads.hpp"

namespace limbwise::lift {

Focal usual_focal(double image_width, double image_height) {
  return {26.0 / 36 * std::max(image_width, image_height), kTypicalFocalSpread};
}

Estimate refocused(Estimate estimate, float factor) {
  const Eigen::Vector3f pelvis = estimate.pelvis();
  const Eigen::Matrix3f before = aimed_at(pelvis.hnormalized());
  const Eigen::Matrix3f after = aimed_at(pelvis.hnormalized() / factor);
  const Eigen::Matrix<float, 3, body::kJoints> old_view = before * estimate.joints;
  Eigen::Matrix<float, 2, body::kJoints> rays =
      (after * Eigen::Vector3f(1, 1, factor).asDiagonal() * estimate.joints)
          .colwise()
          .hnormalized();
  const float distance = pelvis.norm() * old_view.colwise().hnormalized().norm() / rays.norm();
  const Eigen::Array<float, 1, body::kJoints> depths =
      old_view.row(2).array() + (distance - pelvis.norm());
  estimate.joints =
      after.transpose() * rays.colwise().homogeneous() * depths.max(0.05f).matrix().asDiagonal();
  estimate.velocity = after.transpose() * before * estimate.velocity;
  estimate.up = after.transpose() * before * estimate.up;
  return estimate;
}

Focal fit_focal(const Focal& prior, const std::function<double(double)>& chi_square) {
  // χ² is smooth in the logarithm, so parabolas through a few samples describe it.
  // A clip's frames share their errors, so no number of them fixes it better than kSharedError.
  constexpr double kSharedError = 0.22;
  constexpr int kSide = 2, kFine = 50;
  const double step = 1.6 * prior.spread;
  std::array<double, 2 * kSide + 1> costs;
  runtime::parallel_for(costs.size(), [&](std::size_t i) {
    costs[i] = chi_square(prior.pixels * std::exp((int(i) - kSide) * step));
  });
  const double second_difference =
      (costs[kSide - 1] - 2 * costs[kSide] + costs[kSide + 1]) / (step * step);
  const double information =
      1 / (1 + std::max(second_difference, 0.0) * kSharedError * kSharedError / 2);
  std::array<double, 2 * kSide * kFine + 1> posterior;
  const auto place = [&](int i) { return (double(i) / kFine - kSide) * step; };
  for (int i = 0; i < std::ssize(posterior); ++i) {
    const int near = std::clamp((i + kFine / 2) / kFine, 1, 2 * kSide - 1);
    const double x = double(i) / kFine - near, low = costs[near - 1], high = costs[near + 1];
    const double cost = costs[near] + 0.5 * x * (high - low + x * (high + low - 2 * costs[near]));
    posterior[i] = information * cost + std::pow(place(i) / prior.spread, 2);
  }
  const double least = std::ranges::min(posterior);
  double total = 0, mean = 0, square = 0;
  for (int i = 0; i < std::ssize(posterior); ++i) {
    const double weight = std::exp(0.5 * (least - posterior[i]));
    total += weight;
    mean += weight * place(i);
    square += weight * place(i) * place(i);
  }
  mean /= total;
  if (!std::isfinite(mean)) return prior;
  return {prior.pixels * std::exp(mean), std::sqrt(std::max(square / total - mean * mean, 1e-4))};
}

}  // namespace limbwise::lift
