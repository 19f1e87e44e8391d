#include "limbwise/measures/comparing/change.hpp"

#include "limbwise/runtime/errors.hpp"
#include "limbwise/statistics/student.hpp"
#include "measures/src/comparing/rows.hpp"

namespace limbwise::comparing {
namespace {

// An angle has four figures, so each is held to 96% and the angle as a whole to about 90%.
constexpr double kQuantile = 0.98;

double scatter_of(Curve before, Curve after) {
  if (before.size() + after.size() == 2) return 0;
  double variance = 0, weighted = 0;
  for (const auto& [own, other] : {std::pair(before, after), std::pair(after, before)}) {
    const Curve several = own.size() > 1 ? own : other;
    const double centre = mean(several), freedom = several.size() - 1;
    double squares = 0;
    for (const double value : several) squares += (value - centre) * (value - centre);
    const double part = squares / freedom / own.size() + 1e-30;
    variance += part;
    weighted += part * part / freedom;
  }
  const double freedom = variance * variance / weighted;
  if (!std::isfinite(freedom)) return NAN;
  const double most = before.size() + after.size() - 2;
  return statistics::student_quantile(kQuantile, std::min(freedom, most)) * std::sqrt(variance);
}

}  // namespace

Change change_of(Curve before, Curve after, double error) {
  require(!before.empty() && !after.empty(), "a change needs a value before and one after");
  const double margin = std::isnan(error) ? NAN : std::hypot(error, scatter_of(before, after));
  return {mean(before), mean(after), margin};
}

}  // namespace limbwise::comparing
