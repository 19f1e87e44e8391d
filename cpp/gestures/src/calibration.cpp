#include "gestures/src/calibration.hpp"

#include "support/src/runtime/quantile.hpp"

namespace limbwise::gesture {
namespace {

constexpr float kTypicalInverseTemperature = 1.4f;
constexpr float kUsualValueExamples = 5;  // How many examples the usual value counts for.

constexpr float kTypicalShortfall = 0.7f;
constexpr double kCovered = 0.95;

constexpr float kLeastFamiliarity = 0.45f;  // without networks
constexpr float kTypicalLeastFamiliarity = 0.55f;
constexpr double kRejected = 0.1;  // The share of rightly named examples that is called unknown.

/// One person's examples are near copies, and must not shut out the next person. The more the
/// gestures vary, the further that person's scores fall.
float least_shortfall(const Variety& variety) {
  std::vector<float> tolerances = variety.exemplars.tolerances;
  return 0.2f + variety.narrowness * std::min(median(tolerances), 0.35f);
}

float fit_inverse_temperature(const std::vector<std::vector<float>>& odds,
                              std::span<const int> labels) {
  float best = kTypicalInverseTemperature, least = INFINITY;
  for (float shift = -2; shift <= 1.5f; shift += 0.05f) {
    const float inverse_temperature = kTypicalInverseTemperature * std::exp(shift);
    float loss = kUsualValueExamples * shift * shift;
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

float fit_shortfall_tolerance(std::span<const Activations> held_out, std::span<const int> labels,
                              const Variety& variety) {
  std::vector<float> shortfalls;
  for (std::size_t i = 0; i < held_out.size(); ++i)
    shortfalls.push_back(held_out[i].shortfall(labels[i]));
  const float count = static_cast<float>(shortfalls.size());
  const float usual = std::lerp(kTypicalShortfall, quantile(shortfalls, kCovered),
                                count / (count + kUsualValueExamples));
  return std::max(usual, least_shortfall(variety));
}

/// How similar the networks find a stranger's take differs from set to set.
float fit_least_familiarity(const Model& model, std::span<const Activations> held_out,
                            std::span<const int> labels, float examples_a_class) {
  std::vector<float> familiarities;
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    std::vector<float> probabilities = model.log_odds(held_out[i]);
    nn::softmax(probabilities);
    const float own = probabilities[labels[i]];
    if (own == std::ranges::max(probabilities))
      familiarities.push_back(own * std::max(held_out[i].similarities[labels[i]], 0.f));
  }
  const float count = static_cast<float>(familiarities.size());
  const float low = count > 0 ? quantile(familiarities, kRejected) : 0;
  // A few examples are often near copies by one person, and must not shut out the next person.
  return std::min(std::lerp(kTypicalLeastFamiliarity, low, count / (count + kUsualValueExamples)),
                  0.8f - 0.3f / std::sqrt(examples_a_class));
}

}  // namespace

void calibrate(Model& model, std::span<const Activations> held_out, std::span<const int> labels,
               const Variety& variety, float examples_a_class) {
  model.inverse_temperature = 1;
  std::vector<std::vector<float>> odds;
  for (const Activations& activations : held_out) odds.push_back(model.log_odds(activations));
  model.inverse_temperature = fit_inverse_temperature(odds, labels);

  if (model.members.empty()) {
    model.shortfall_tolerance = fit_shortfall_tolerance(held_out, labels, variety);
    model.least_familiarity = kLeastFamiliarity;
  } else {
    model.least_familiarity = fit_least_familiarity(model, held_out, labels, examples_a_class);
  }
}

}  // namespace limbwise::gesture
