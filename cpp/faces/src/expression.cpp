#include "limbwise/face/expression.hpp"

#include <numbers>

#include "faces/src/algebra.hpp"
#include "limbwise/nn/conv_net.hpp"

namespace limbwise::face {
namespace {

using Direction = Eigen::Vector2f;
constexpr int kEdgeRadius = 5;  // pixels

float degrees_between(const Direction& a, const Direction& b) {
  const float sine = std::abs(a.x() * b.y() - a.y() * b.x());
  return std::atan2(sine, a.dot(b)) * 180 / std::numbers::pi_v<float>;
}

/// The mean doubled direction of the borders near a landmark; doubling makes it blind to sign.
Direction edge_direction(const View& view, int landmark) {
  const Point& centre = view.landmarks[landmark];
  const int column = std::lround(centre.x()), row = std::lround(centre.y());
  Direction sum = Direction::Zero();
  float total = 1e-3f;
  for (int y = std::max(row - kEdgeRadius, 0); y < row + kEdgeRadius && y + 1 < kViewHeight; ++y) {
    for (int x = std::max(column - kEdgeRadius, 0); x < column + kEdgeRadius && x + 1 < kViewWidth;
         ++x) {
      const int a = y * kViewWidth + x, b = a + 1, c = a + kViewWidth, d = c + 1;
      const auto& [label, h] = std::tie(view.labels, view.curvature);
      if (label[a] == label[d] && label[b] == label[c]) continue;
      const Direction across(h[b] + h[d] - h[a] - h[c], h[c] + h[d] - h[a] - h[b]);
      const float gap = (Direction(x + 0.5f, y + 0.5f) - centre.head<2>()).norm();
      const float weight = 1 - gap / kEdgeRadius, strength = across.norm();
      if (!(weight > 0 && strength > 0)) continue;
      sum += weight / strength *
             Direction(square(across.y()) - square(across.x()), -2 * across.x() * across.y());
      total += weight * strength;
    }
  }
  return sum / total;
}

}  // namespace

AngularFeatures angular_features(const View& view) {
  std::array<Direction, kLandmarks> directions;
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

const char* Vote::expression() const {
  const auto likeliest = std::ranges::max_element(together);
  return *likeliest >= kSure ? kExpressionNames[likeliest - together.begin()] : "unsure";
}

Vote vote(const FaceModel& model, const std::array<AngularFeatures, kViews>& features,
          const Weights& weights, const Weights* neutral) {
  std::array<float, kActionFeatures> actions;
  for (int i = 0; i < kActions; ++i) {
    // Actions that the person seems to make at rest belong to their face, not to this expression.
    const float resting = neutral ? (*neutral)[kFirstAction + i] : 0;
    actions[i] = std::max(weights[kFirstAction + i] - resting, 0.f);
    actions[kActions + i] = std::sqrt(actions[i]);
  }
  const float* says = &model.voter_weights[neutral ? kViews + 1 : 0];
  Vote result{};
  for (int voter = 0; voter <= kViews; ++voter) {
    float scores[nn::Dense::kGroup];
    const float* input = voter < kViews ? features[voter].data() : actions.data();
    model.voters[voter + (neutral && voter == kViews)].apply({input, 0}, 1, {scores, 0});
    std::copy_n(scores, kExpressions, result.voters[voter].begin());
    nn::softmax(result.voters[voter]);
    for (int i = 0; i < kExpressions; ++i) result.together[i] += says[voter] * scores[i];
  }
  nn::softmax(result.together);
  return result;
}

}  // namespace limbwise::face
