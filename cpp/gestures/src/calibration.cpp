#include "gestures/src/calibration.hpp"

#include "limbwise/gesture/similarity.hpp"

namespace limbwise::gesture {
namespace {

constexpr float kTypicalInverseTemperature = 1.4f, kTypicalFamiliarity = 0.55f;
constexpr float kPriorExamples = 5;  // How many examples the usual values count for.
constexpr float kRejected = 0.1f;    // The share of rightly named examples that is called unknown.

/// A few examples are often near copies by one person, and must not shut out the next person.
float highest_threshold(float examples_a_class) {
  return 0.8f - 0.3f / std::sqrt(examples_a_class);
}

float fit_inverse_temperature(const std::vector<std::vector<float>>& odds,
                              std::span<const int> labels) {
  float best = kTypicalInverseTemperature, least = INFINITY;
  for (float shift = -2; shift <= 1.5f; shift += 0.05f) {
    const float inverse_temperature = kTypicalInverseTemperature * std::exp(shift);
    float loss = kPriorExamples * shift * shift;
    for (std::size_t i = 0; i < odds.size(); ++i) {
      std::vector<float> probabilities = odds[i];
      for (float& value : probabilities) value *= inverse_temperature;
      nn::softmax(probabilities);
      loss -= std::log(probabilities[labels[i]]);
    }
    if (loss < least) least = loss, best = inverse_temperature;
  }
  return best;
}

}  // namespace

void calibrate(Model& model, std::span<const Activations> held_out, std::span<const int> labels,
               float examples_a_class) {
  model.inverse_temperature = 1;
  std::vector<std::vector<float>> odds;
  for (const Activations& activations : held_out) {
    odds.push_back(model.log_odds(activations,
                                  structural_similarities(activations.features, model.templates)));
  }
  model.inverse_temperature = fit_inverse_temperature(odds, labels);

  std::vector<float> familiarities;
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    const Verdict verdict = model.predict(held_out[i]);
    if (verdict.label == labels[i]) familiarities.push_back(verdict.familiarity);
  }
  std::ranges::sort(familiarities);
  const float count = static_cast<float>(familiarities.size());
  const float low = count > 0 ? familiarities[static_cast<int>(kRejected * count)] : 0;
  const float threshold = std::lerp(kTypicalFamiliarity, low, count / (count + kPriorExamples));
  model.least_familiarity = std::min(threshold, highest_threshold(examples_a_class));
}

}  // namespace limbwise::gesture
