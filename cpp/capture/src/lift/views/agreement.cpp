#include "capture/src/lift/views/agreement.hpp"

#include <Eigen/Cholesky>

#include "capture/src/lift/views/difference.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Vector3d;

// A long take is judged by this many stretches of consecutive moments.
constexpr std::size_t kStretches = 10, kMomentsInStretch = 20;
constexpr double kBrisk = 20;  // Squared deviations. More movement, or a glitch, counts less.
constexpr double kWanderWindow = 0.4;  // Seconds.
// Moments on each side of a knock: those that are left to it, and those that are compared.
constexpr std::size_t kKnocking = 3, kSettled = 10, kLasting = 100;
constexpr double kLeastKnock = 8;  // Deviations of the body's place.

Vector3d median_of(std::span<const Vector3d> vectors) {
  Vector3d found;
  std::vector<double> values(vectors.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(vectors, values.begin(), [&](const Vector3d& v) { return v[axis]; });
    found[axis] = median(values);
  }
  return found;
}

/// The misses at one moment, regressed on the velocities: one view leads by `lead / pace` seconds.
struct Timing {
  double time, lead = 0, pace = 0;
};

/// The root mean square of the local lead. Errors that depend on the pose mostly cancel in it.
double wander_of(std::span<const Timing> moments) {
  double squares = 0, total = 1e-9;
  for (const Timing& here : moments) {
    double lead = 0, pace = 1e-9, weights = 0;
    for (const Timing& near : moments) {
      const double apart = (near.time - here.time) / kWanderWindow;
      if (std::abs(apart) > 3) continue;
      const double weight = std::exp(-apart * apart / 2);
      lead += weight * near.lead, pace += weight * near.pace, weights += weight;
    }
    squares += lead * lead / (pace * weights), total += pace / weights;
  }
  return std::sqrt(squares / total);
}

Difference::Joints about_pelvis(const Difference::Joints& joints) {
  return joints.colwise() - joints.middleCols<2>(body::kLeftHip).rowwise().mean();
}

}  // namespace

Agreement agreement_of(const Station& a, const Station& b) {
  const std::vector<double> times = shared_times(a, b);
  if (times.empty()) return {};
  const std::size_t stride = (times.size() - 1) / (kStretches * kMomentsInStretch) + 1;
  std::vector<double> postures;
  std::vector<Timing> timings;
  double movement = 0;
  for (std::size_t t = 0; t < times.size(); ++t) {
    if (t / kMomentsInStretch % stride) continue;
    const Sighting first = *sighting_at(a, times[t]), second = *sighting_at(b, times[t]);
    const Difference difference(a, first.estimate, b, second.estimate);
    const auto misses = about_pelvis(difference.misses);
    const auto one = about_pelvis(first.movement.leftCols<Difference::kUsed>().cast<double>());
    const auto other = about_pelvis(second.movement.leftCols<Difference::kUsed>().cast<double>());
    double posture = 0;
    Timing& timing = timings.emplace_back(times[t]);
    for (int j = 0; j < Difference::kUsed; ++j) {
      posture += std::log1p(difference.squared(j, difference.misses.col(j) - difference.common) /
                            kFreedom);
      const double both = difference.squared(j, one.col(j)) + difference.squared(j, other.col(j));
      movement += difference.squared(j, one.col(j) - other.col(j)) / std::sqrt(1 + both / kBrisk);
      const Vector3d velocity = (one.col(j) + other.col(j)) / (2 * kMovementStep);
      const Vector3d weighted = difference.weights[j] * (difference.information[j] * velocity);
      timing.lead += weighted.dot(misses.col(j)), timing.pace += weighted.dot(velocity);
    }
    postures.push_back(kFreedom * std::expm1(posture / Difference::kUsed));
  }
  return {kMomentStep * times.size(), median(postures),
          movement / (Difference::kUsed * timings.size()), wander_of(timings)};
}

double place_gap(const Station& a, const Station& b) {
  std::vector<double> gaps;
  for (const double time : shared_times(a, b, kStretches * kMomentsInStretch)) {
    const Vector3d one = a.at(time)->pelvis().cast<double>(),
                   other = b.at(time)->pelvis().cast<double>();
    gaps.push_back((one - other).norm() /
                   std::hypot((one - a.position).norm(), (other - b.position).norm()));
  }
  return median(gaps);
}

std::optional<double> time_of_knock(const Station& a, const Station& b) {
  const std::vector<double> times = shared_times(a, b);
  std::vector<Vector3d> misses(times.size());
  std::vector<Eigen::Matrix3d> informations(times.size());
  for (std::size_t t = 0; t < times.size(); ++t) {
    const Difference difference(a, *a.at(times[t]), b, *b.at(times[t]));
    misses[t] = difference.common, informations[t] = difference.place_information;
  }
  std::optional<double> found;
  double largest = kLeastKnock * kLeastKnock;
  for (std::size_t t = kKnocking + kSettled; t + kKnocking + kSettled <= times.size(); ++t) {
    const auto step_over = [&](std::size_t count) {
      const auto before = std::span(misses).first(t - kKnocking),
                 after = std::span(misses).subspan(t + kKnocking);
      const Vector3d step = median_of(after.first(std::min(count, after.size()))) -
                            median_of(before.last(std::min(count, before.size())));
      return step.dot(informations[t] * step);
    };
    const double sudden = step_over(kSettled);
    if (sudden > largest && step_over(kLasting) > kLeastKnock * kLeastKnock)
      largest = sudden, found = times[t];
  }
  return found;
}

}  // namespace limbwise::lift
