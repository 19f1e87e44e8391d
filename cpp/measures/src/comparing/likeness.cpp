#include "measures/src/comparing/likeness.hpp"

namespace limbwise::comparing {
namespace {

constexpr double kMuchSmaller = 0.7;
constexpr double kMaxTilt = 0.75;  // Between the mean verticals, as the trunk has them: 45 degrees.
constexpr double kMaxOffset = 2;   // Between the mean postures.

/// Where a stretch lies, and how far it spreads.
struct Extent {
  explicit Extent(Stretch postures) {
    for (const Posture& posture : postures) centre += posture;
    centre /= postures.size();
    for (const Posture& posture : postures) spread += (posture - centre).squaredNorm();
    spread = std::sqrt(spread / postures.size());
    shrink = 1 / std::hypot(spread, kStill);
  }

  Posture shape_of(const Posture& posture) const { return shrink * (posture - centre); }

  Posture centre = Posture::Zero();
  double spread = 0, shrink;
};

/// The same path out from the first posture, followed only `share` of the way.
Postures shrunk(Stretch postures, double share) {
  std::vector<std::pair<double, Row>> reaches;
  for (const Posture& posture : postures) {
    reaches.emplace_back((posture - postures[0]).norm(), reaches.size());
  }
  auto rising = reaches;
  std::ranges::sort(rising);
  Postures nearer;
  for (const auto& reach : reaches) {
    const std::pair<double, Row> goal(share * reach.first, 0);
    nearer.push_back(postures[std::ranges::lower_bound(rising, goal)->second]);
  }
  return nearer;
}

double as_they_are(Stretch a, const Extent& of_a, Stretch b, const Extent& of_b) {
  const Posture offset = of_a.centre - of_b.centre;
  if (offset.segment<3>(3 * kVertical).norm() > kMaxTilt || offset.norm() > kMaxOffset) return 0;
  double apart = 0, apart_if_mirrored = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const Posture own = of_a.shape_of(a[i]), other = of_b.shape_of(b[i]);
    apart += (own - other).squaredNorm() / (2 * a.size());
    apart_if_mirrored += (own - mirrored(other)).squaredNorm() / (2 * a.size());
  }
  return apart_if_mirrored < 0.4 * apart - 0.03 ? 0 : std::max(1 - apart, 0.0);
}

}  // namespace

double spread(Stretch postures) { return Extent(postures).spread; }

Postures shape_of(Stretch postures) {
  const Extent extent(postures);
  Postures shape;
  shape.reserve(postures.size());
  for (const Posture& posture : postures) shape.push_back(extent.shape_of(posture));
  return shape;
}

search::WarpingPath warp(Stretch a, Stretch b, bool within) {
  static_assert(sizeof(Posture) == kPostureSize * sizeof(double));
  return search::warping_path({a[0].data(), a.size() * kPostureSize},
                              {b[0].data(), b.size() * kPostureSize}, kPostureSize, within);
}

double likeness(Stretch a, Stretch b) {
  Extent of_a(a), of_b(b);
  const double found = as_they_are(a, of_a, b, of_b);
  if (of_a.spread > of_b.spread) std::swap(a, b), std::swap(of_a, of_b);
  if (of_a.spread <= kStill || of_a.spread >= kMuchSmaller * of_b.spread) return found;
  // Limbs move on arcs, so a small swing has another direction than a large one.
  const Postures smaller = shrunk(b, of_a.spread / of_b.spread);
  return std::max(found, as_they_are(a, of_a, smaller, Extent(smaller)));
}

}  // namespace limbwise::comparing
