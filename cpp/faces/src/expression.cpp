#include "limbwise/face/expression.hpp"

#include <numbers>

#include "faces/src/algebra.hpp"

namespace limbwise::face {
namespace {

using Flat = Eigen::Vector2f;
constexpr int kEdgeRadius = 5;  // pixels

float degrees_between(const Flat& a, const Flat& b) {
  const float sine = std::abs(a.x() * b.y() - a.y() * b.x());
  return std::atan2(sine, a.dot(b)) * 180 / std::numbers::pi_v<float>;
}

/// The mean doubled direction of the borders near a landmark; doubling makes it blind to sign.
Flat edge_direction(const View& view, int landmark) {
  const Point& centre = view.landmarks[landmark];
  const int column = std::lround(centre.x()), row = std::lround(centre.y());
  Flat sum = Flat::Zero();
  float total = 1e-3f;
  for (int y = std::max(row - kEdgeRadius, 0); y < row + kEdgeRadius && y + 1 < kViewHeight; ++y) {
    for (int x = std::max(column - kEdgeRadius, 0); x < column + kEdgeRadius && x + 1 < kViewWidth;
         ++x) {
      const int a = y * kViewWidth + x, b = a + 1, c = a + kViewWidth, d = c + 1;
      const auto& [label, h] = std::tie(view.labels, view.curvature);
      if (label[a] == label[d] && label[b] == label[c]) continue;
      const Flat across(h[b] + h[d] - h[a] - h[c], h[c] + h[d] - h[a] - h[b]);
      const float gap = (Flat(x + 0.5f, y + 0.5f) - centre.head<2>()).norm();
      const float weight = 1 - gap / kEdgeRadius, strength = across.norm();
      if (!(weight > 0 && strength > 0)) continue;
      sum += weight / strength *
             Flat(square(across.y()) - square(across.x()), -2 * across.x() * across.y());
      total += weight * strength;
    }
  }
  return sum / total;
}

Probabilities softmax(const float* scores) {
  Probabilities shares;
  const float highest = *std::max_element(scores, scores + kExpressions);
  float sum = 0;
  for (int i = 0; i < kExpressions; ++i) sum += shares[i] = std::exp(scores[i] - highest);
  for (float& share : shares) share /= sum;
  return shares;
}

}  // namespace

AngularFeatures angular_features(const View& view) {
  std::array<Flat, kLandmarks> directions;
  for (const int landmark : kEdgeSets) directions[landmark] = edge_direction(view, landmark);
  AngularFeatures features;
  float* next = features.data();
  for (const auto& [a, b] : kEdgePairs) *next++ = degrees_between(directions[a], directions[b]) / 2;
  for (const auto& [a, apex, b] : kCorners) {
    const auto& at = view.landmarks;
    *next++ = degrees_between((at[a] - at[apex]).head<2>(), (at[b] - at[apex]).head<2>());
  }
  for (const int landmark : kEdgeSets) next = std::copy_n(directions[landmark].data(), 2, next);
  return features;
}

Vote vote(const FaceModel& model, const std::array<AngularFeatures, kViews>& features,
          const Weights& weights) {
  std::array<float, kActionFeatures> actions;
  for (int i = 0; i < kActions; ++i) {
    actions[i] = std::max(weights[kFirstAction + i], 0.f);
    actions[kActions + i] = std::sqrt(actions[i]);
  }
  Vote result;
  Probabilities pooled{};
  for (int voter = 0; voter <= kViews; ++voter) {
    float scores[nn::Dense::kGroup];
    const float* input = voter < kViews ? features[voter].data() : actions.data();
    model.voters[voter].apply({input, 0}, 1, {scores, 0});
    result.voters[voter] = softmax(scores);
    for (int i = 0; i < kExpressions; ++i) pooled[i] += model.says[voter] * scores[i];
  }
  result.together = softmax(pooled.data());
  return result;
}

}  // namespace limbwise::face
