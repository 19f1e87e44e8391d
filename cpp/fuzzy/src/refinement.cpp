#include "limbwise/fuzzy/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/fuzzy/descent.hpp"
#include "limbwise/fuzzy/kmeans.hpp"
#include "limbwise/fuzzy/levenberg_marquardt.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kMaxForSecondOrder = 1200;  // parameters; a step costs their cube

Index parameter_count(const Rules& rules, Index count) {
  return count * (rules.terms() * rules.outputs() + 2 * rules.inputs());
}

LevenbergMarquardt best_start(const Rules& found, const Samples& samples, Index most) {
  const double noise = std::max(
      OrthogonalLeastSquares(found, samples, {0.01, 0.3}).residual() / samples.targets.size(),
      1e-6);
  // Rules start flat and alike, and gain freedom as the evidence for it comes.
  const double unit = noise * std::pow(scarcity(parameter_count(found, most), samples), 2);
  const auto tried = [&](const Rules& start, int steps) {
    LevenbergMarquardt fit(start, samples, {0.01 * unit, 3 * unit, unit, 300 * unit}, 10 * noise);
    fit.run(samples, steps);
    return fit;
  };
  LevenbergMarquardt own = tried(found, 6);
  LevenbergMarquardt even = tried(kmeans_rules(found, samples.inputs, most), 9);
  // The rules that were found have been picked on these samples, which flatters their score; but
  // many more rules must pay for being harder to read.
  const double price = 0.8 + 0.35 * (most - found.count()) / most;
  const bool better = price * even.expected_error(samples) + 1e-9 < own.expected_error(samples);
  return better ? even : own;
}

Ridge refine_by_second_order(Rules& rules, const Samples& all, Index most) {
  const Index used =
      std::min(all.count(), std::max<Index>(20 * parameter_count(rules, most), 4000));
  const Samples samples{all.inputs.topRows(used), all.targets.topRows(used)};
  LevenbergMarquardt best = best_start(rules, samples, most);
  // Where samples are scarce, further steps would only fit their noise.
  best.run(samples, scarcity(best.rules().parameters().size(), samples) > 0.7 ? 9 : 39);
  rules = best.rules();
  const Ridge ridge = best.priors().ridge();
  if (used < all.count()) OrthogonalLeastSquares(rules, all, ridge).solve(rules.weights);
  return ridge;
}

}  // namespace

Ridge refine_rules(Rules& rules, const Samples& samples, Loss loss, const Ridge& ridge,
                   Index most) {
  if (loss == Loss::kSquared && parameter_count(rules, rules.count()) <= kMaxForSecondOrder) {
    most = std::min(most, kMaxForSecondOrder / parameter_count(rules, 1));
    return refine_by_second_order(rules, samples, std::max(most, rules.count()));
  }
  if (loss == Loss::kSquared) {
    rules = kmeans_rules(rules, samples.inputs, rules.count());
    OrthogonalLeastSquares(rules, samples, ridge).solve(rules.weights);
  }
  return refine_by_descent(rules, samples, loss);
}

}  // namespace limbwise::fuzzy
