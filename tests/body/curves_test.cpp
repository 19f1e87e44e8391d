// Turning points, crossings and local ranges of random walks, beside their definitions.
#include "limbwise/body/curves.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "limbwise/runtime/errors.hpp"

namespace {

using namespace limbwise::body;

constexpr Row kRows = 200;

std::vector<double> random_walk(unsigned seed, double gaps) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> share;
  std::vector<double> values;
  for (double value = 0; std::ssize(values) < kRows; value += 4 * share(random) - 2) {
    values.push_back(share(random) < gaps ? NAN : value);
  }
  return values;
}

bool local_range_passes_over_gaps(std::vector<double> curve) {
  std::fill(&curve[60], &curve[120], NAN);
  const std::vector<double> found = local_range(curve, 7, 2);
  for (Row row = 0; row < kRows; ++row) {
    double low = NAN, high = NAN;
    for (Row i = std::max<Row>(row / 7 - 2, 0) * 7; i < std::min((row / 7 + 3) * 7, kRows); ++i) {
      low = std::fmin(low, curve[i]), high = std::fmax(high, curve[i]);
    }
    if (std::isnan(low) ? !std::isnan(found[row]) : found[row] != high - low) return false;
  }
  return true;
}

bool crossing_is_first_on_the_way(Curve curve) {
  for (Row origin = 0; origin < kRows; ++origin) {
    const Row goal = kRows - 1 - origin, way = goal > origin ? 1 : -1;
    const double level = (curve[origin] + curve[goal]) / 2;
    const double found = crossing(curve, origin, goal, level);
    Row past = origin;
    while (past != goal && (curve[past] - level) * (curve[origin] - level) > 0) past += way;
    if (std::isnan(curve[past] + level)) {
      if (!std::isnan(found)) return false;
    } else if (!(std::abs(std::lerp(curve[past], curve[past - way], way * (past - found)) - level) <
                 1e-9)) {
      return false;
    }
  }
  return true;
}

bool turning_points_alternate(Curve curve) {
  const std::vector<Row> turns = turning_points(curve, std::vector<double>(kRows, 2));
  double last = 0;
  for (std::size_t i = 1; i < turns.size(); ++i) {
    const double swing = curve[turns[i]] - curve[turns[i - 1]];
    if (std::abs(swing) < 2 || swing * last > 0) return false;
    last = swing;
  }
  return turns.size() > 5;
}

bool refuses_a_row_outside() {
  try {
    crossing(std::vector<double>(5), 0, 5, 1);
  } catch (const limbwise::InputError&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  int failures = 0;
  const auto check = [&](bool holds, const char* what) {
    if (!holds) std::printf("wrong: %s\n", what), ++failures;
  };
  for (unsigned seed = 0; seed < 4; ++seed) {
    const std::vector<double> curve = random_walk(seed, 0.04 * seed);
    check(local_range_passes_over_gaps(curve), "local range");
    check(crossing_is_first_on_the_way(curve), "crossing");
    check(turning_points_alternate(random_walk(seed, 0)), "turning points");
  }
  check(refuses_a_row_outside(), "a row outside the curve");
  return failures;
}
