#include "limbwise/fuzzy/refinement.hpp"

#include <algorithm>
#include <cmath>

#include "limbwise/fuzzy/descent.hpp"
#include "limbwise/fuzzy/kmeans.hpp"
#include "limbwise/fuzzy/levenberg_marquardt.hpp"
#include "limbwise/fuzzy/redundancy.hpp"
#include "limbwise/fuzzy/teacher.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kMaxForSecondOrder = 1200;  // parameters; a step costs their cube
constexpr Index kMaxForTeacher = 2400;      // samples, likewise
constexpr double kScarce = 0.7;
/// With less error than this, rules come closer to the truth than their teacher does.
constexpr double kLeastError = 2e-3;
/// Anchors hold at once where there are few steps. Else they tighten only as the rules settle.
constexpr double kFirm = 3, kGentle = 0.003;

Index parameter_count(const Rules& rules, Index count) {
  return count * (rules.terms() * rules.outputs() + 2 * rules.inputs());
}

double first_noise(const Rules& rules, const Samples& samples) {
  const double residual = OrthogonalLeastSquares(rules, samples, {0.01, 0.3}).residual();
  return std::max(residual / samples.values(), 1e-6);
}

LevenbergMarquardt best_start(const Rules& found, const Samples& samples, const Matrix* sites,
                              Index most, const Vector& relevance) {
  const double noise = first_noise(found, samples);
  const Rules spread = kmeans_rules(found, samples.inputs, most, relevance, 0.8);
  LevenbergMarquardt own(found, samples, {sites, kFirm}, noise),
      even(spread, samples, {sites, kFirm}, noise);
  own.run(6);
  even.run(9);
  // The rules that were found have been picked on these samples, which flatters their score; but
  // many more rules must pay for being harder to read.
  const double price = 0.7 + 0.45 * (most - found.count()) / most;
  return price * even.expected_error() + 1e-9 < own.expected_error() ? even : own;
}

/// The fewest rules that add little to the teacher's own error, or else the most.
LevenbergMarquardt best_pupil(const Rules& found, const Teacher& teacher, const Samples& lessons,
                              const Matrix* sites, const Refinement& options) {
  const double enough = 0.02 * teacher.expected_error();
  for (Index count = 1;; count = 3 * count > options.most ? options.most : 2 * count) {
    const Rules start = kmeans_rules(found, lessons.inputs, count, teacher.relevance(), 0.7);
    const double noise = first_noise(start, lessons);
    const bool last = count == options.most;
    if (!last && noise > 10 * enough) continue;
    LevenbergMarquardt pupil(start, lessons, {sites, last ? kGentle : kFirm}, noise);
    if (count > 1) pupil.run(last ? 27 : 9, options.tolerance);
    if (last || pupil.mean_squared_error() < enough) return pupil;
  }
}

/// The rules with their gaps closed. Where that is dear, as when an anchor has just moved to
/// another sample, further steps make it cheap. If they do not, right answers matter more than
/// readable rules.
Rules finished(LevenbergMarquardt& fit, const Samples& samples, const Samples& real) {
  Rules best = fit.rules();
  double least = 4 * fit.mean_squared_error() + 1e-3;
  for (int round = 0; round < 4; ++round) {
    if (round > 0) fit.run(6);
    Rules closed = fit.rules();
    const double error = fit.mean_squared_error();
    const double rise = close_gaps(closed, samples, fit.priors().ridge(), fit.anchors(), real);
    if (error + rise < least) best = std::move(closed), least = error + rise;
    if (rise < 0.1 * error + 1e-5) break;
  }
  return best;
}

Ridge refine_by_second_order(Rules& rules, const Samples& all, const Refinement& options) {
  const Index parameters = parameter_count(rules, options.most);
  const Samples samples = thinned(all, std::max<Index>(20 * parameters, 4000));
  const Matrix* sites = options.readable ? &samples.inputs : nullptr;
  Vector relevance = Vector::Ones(rules.inputs());
  if (scarcity(parameters, samples) > kScarce && options.most > 1) {
    const Teacher teacher(thinned(samples, kMaxForTeacher));
    relevance = teacher.relevance();
    if (teacher.expected_error() > kLeastError) {
      const Samples lessons = teacher.lessons();
      LevenbergMarquardt best = best_pupil(rules, teacher, lessons, sites, options);
      rules = finished(best, lessons, all);
      // Its priors suit lessons, which have no noise, but learning on is from samples.
      return options.ridge;
    }
  }
  LevenbergMarquardt best = best_start(rules, samples, sites, options.most, relevance);
  best.run(54, options.tolerance);
  rules = finished(best, all, all);
  return best.priors().ridge();
}

}  // namespace

Ridge refine_rules(Rules& rules, const Samples& samples, const Refinement& options) {
  const bool squared = options.loss == Loss::kSquared;
  if (squared && parameter_count(rules, rules.count()) <= kMaxForSecondOrder) {
    const Index most = std::min(options.most, kMaxForSecondOrder / parameter_count(rules, 1));
    Refinement bounded = options;
    bounded.most = std::max(most, rules.count());
    return refine_by_second_order(rules, samples, bounded);
  }
  if (squared) {
    rules = kmeans_rules(rules, samples.inputs, rules.count(), Vector::Ones(rules.inputs()), 0.9);
    OrthogonalLeastSquares(rules, samples, options.ridge).solve(rules.weights);
  }
  return refine_by_descent(rules, samples, options.loss, options.readable);
}

}  // namespace limbwise::fuzzy
