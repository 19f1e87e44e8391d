#include "limbwise/fuzzy/pruning.hpp"

#include <cmath>

namespace limbwise::fuzzy {
namespace {

/// E[g(a) · g(b)], where in each input a and b are normal with these variances and covariance.
/// Times the two Gaussian strengths, that density is a normal one again, of less mass.
double expected_product(const Rules& rules, Index rule, double first, double second,
                        double shared) {
  const auto weights = rules.consequent(rule);
  double total = 0, exponent = 0, volume = 1;
  for (Index k = 0; k < rules.outputs(); ++k) {
    double at_first = weights(0, k), at_second = weights(0, k);
    for (Index i = 0; i < rules.inputs(); ++i) {
      const double centre = rules.centres(i, rule), slope = weights(i + 1, k);
      const double precision = 1 / (rules.widths(i, rule) * rules.widths(i, rule));
      const double a = 1 + precision * first, b = 1 + precision * second, c = precision * shared;
      const double shrink = 1 / (a * b - c * c);
      const double mean_first = -centre * (b - c) * shrink,
                   mean_second = -centre * (a - c) * shrink;
      at_first += slope * mean_first;
      at_second += slope * mean_second;
      total += slope * slope * shared * shrink;
      if (k > 0) continue;
      exponent += 0.5 * precision * centre * (mean_first + mean_second);
      volume *= shrink;
    }
    total += at_first * at_second;
  }
  return total * std::exp(exponent) * std::sqrt(volume);
}

}  // namespace

Vector disturbances(const Rules& rules, double noise) {
  const double moved = 1 + noise * noise;
  Vector found(rules.count());
  for (Index j = 0; j < rules.count(); ++j) {
    found[j] = expected_product(rules, j, moved, moved, moved) -
               2 * expected_product(rules, j, moved, 1, 1) + expected_product(rules, j, 1, 1, 1);
  }
  return found;
}

double least_significant(const Rules& rules, double residual, double samples) {
  const double freedom = std::max(samples - rules.weights.rows() / 2, 1.0);
  // The lower bound prunes rules where the fit is exact without them.
  return (2 * rules.terms() + 4) * std::max(residual / freedom, 1e-12);
}

std::optional<Index> rule_to_prune(const Rules& rules, const Vector& reductions, double significant,
                                   Index most) {
  Index weakest;
  if (rules.count() < 2) return {};
  if (reductions.minCoeff(&weakest) < significant) {
    const Vector disturbed = disturbances(rules);
    for (Index j = 0; j < rules.count(); ++j) {
      if (reductions[j] < significant && disturbed[j] < disturbed[weakest]) weakest = j;
    }
    return weakest;
  }
  return rules.count() > most ? std::optional(weakest) : std::nullopt;
}

}  // namespace limbwise::fuzzy
