#include "limbwise/gesture/similarity.hpp"

#include <Eigen/Core>

namespace limbwise::gesture {

std::vector<float> structural_similarities(std::span<const float> features,
                                           std::span<const float> templates) {
  constexpr float kStabiliser = 0.003f;
  using Values = Eigen::Map<const Eigen::ArrayXf>;
  const Values own(features.data(), features.size());
  const float level = own.mean();
  const Eigen::ArrayXf pattern = own - level;
  const float variance = pattern.square().mean();
  const auto agreement = [](float product, float squares) {
    return (2 * product + kStabiliser) / (squares + kStabiliser);
  };
  std::vector<float> similarities;
  for (std::size_t first = 0; first < templates.size(); first += features.size()) {
    const Values other(&templates[first], features.size());
    const float other_level = other.mean();
    similarities.push_back(
        agreement(level * other_level, level * level + other_level * other_level) *
        agreement((pattern * other).mean(), variance + (other - other_level).square().mean()));
  }
  return similarities;
}

}  // namespace limbwise::gesture
