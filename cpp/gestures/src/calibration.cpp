#include "gestures/src/calibration.hpp"

#include "support/src/runtime/quantile.hpp"

namespace limbwise::gesture {
namespace {

constexpr float kTypicalInverseTemperature = 1.4f;
constexpr float kPriorExamples = 5;  // How many examples the usual value counts for.

constexpr float kTypicalShortfall = 0.7f;
constexpr double kCovered = 0.95;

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
               const Variety& variety) {
  model.inverse_temperature = 1;
  std::vector<std::vector<float>> odds;
  for (const Activations& activations : held_out) odds.push_back(model.log_odds(activations));
  model.inverse_temperature = fit_inverse_temperature(odds, labels);

  std::vector<float> shortfalls;
  for (std::size_t i = 0; i < held_out.size(); ++i)
    shortfalls.push_back(model.shortfall(held_out[i], labels[i]));
  const float count = static_cast<float>(shortfalls.size());
  const float usual = std::lerp(kTypicalShortfall, quantile(shortfalls, kCovered),
                                count / (count + kPriorExamples));
  model.shortfall_tolerance = std::max(usual, least_shortfall(variety));
}

}  // namespace limbwise::gesture
