#include "limbwise/statistics/student.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "limbwise/runtime/errors.hpp"

namespace limbwise::statistics {

// With t = sqrt(freedom) tan(a), the density of the angle a is cos(a)^(freedom - 1). Series in
// 1 / freedom are far too small for two or three samples.
double student_quantile(double share, double freedom) {
  require(share >= 0.5 && share < 1, "the share must be from 0.5 to under 1");
  require(freedom > 0 && std::isfinite(freedom), "the degrees of freedom must be positive");
  constexpr int kSteps = 256;
  const double step = std::min(std::numbers::pi / 2, 8 / std::sqrt(freedom)) / kSteps;
  std::array<double, kSteps + 1> areas{};
  for (int i = 0; i < kSteps; ++i) {
    areas[i + 1] = areas[i] + std::pow(std::cos((i + 0.5) * step), freedom - 1);
  }
  const double area = (2 * share - 1) * areas.back();
  const auto i = std::upper_bound(areas.begin(), areas.end() - 1, area) - areas.begin() - 1;
  return std::sqrt(freedom) * std::tan(step * (i + (area - areas[i]) / (areas[i + 1] - areas[i])));
}

}  // namespace limbwise::statistics
