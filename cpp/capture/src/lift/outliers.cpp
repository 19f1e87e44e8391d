#include "limbwise/lift/outliers.hpp"

namespace limbwise::lift {
namespace {

// In units of the person's apparent radius, which is about half a metre.
constexpr float kLargestJitter = 0.25f;
constexpr float kLargestAcceleration = 200;

/// How far a joint of frame `i` is from the line through frames `a` and `b`, over how far it
/// could be; 0 unless all three show it.
float normalised_residual(body::Times times, std::span<const Observation> frames, int joint,
                          std::size_t i, std::size_t a, std::size_t b, float radius) {
  if (!frames[i].seen(joint) || !frames[a].seen(joint) || !frames[b].seen(joint)) return 0;
  const float share = (times[i] - times[a]) / (times[b] - times[a]);
  const auto at = [&](std::size_t frame) { return frames[frame].xy.col(joint); };
  const float residual = (at(i) - at(a) - share * (at(b) - at(a))).norm();
  const float jitter = kLargestJitter * std::max(share, 1.f);
  const float deflection =
      0.5 * kLargestAcceleration * std::abs((times[i] - times[a]) * (times[i] - times[b]));
  return residual / (radius * (jitter + deflection));
}

}  // namespace

void reject_outliers(body::Times times, std::span<Observation> frames) {
  for (std::size_t i = 1; i + 1 < frames.size(); ++i) {
    const float radius = frames[i - 1].radius();
    for (int j = 0; j < body::kJoints; ++j) {
      const auto off = [&](std::size_t frame, std::size_t a, std::size_t b) {
        return b < frames.size() ? normalised_residual(times, frames, j, frame, a, b, radius) : 0;
      };
      // The frame before an outlier is off its line too, but less than the outlier itself.
      const float alone = off(i, i - 1, i + 1);
      const float paired = std::min(off(i, i - 1, i + 2), off(i + 1, i - 1, i + 2));
      if (paired > 1 && paired > off(i + 2, i - 1, i + 3)) {
        frames[i].confidence[j] = frames[i + 1].confidence[j] = 0;
      } else if (alone > 1 && alone > 1.3f * off(i + 1, i, i + 2)) {
        frames[i].confidence[j] = 0;
      }
    }
  }
}

void reject_last_outliers(body::Times times, std::span<Observation> frames) {
  if (frames.size() < 3) return;
  const std::size_t i = frames.size() - 1;
  const float radius = frames[i - 1].radius();
  for (int j = 0; j < body::kJoints; ++j) {
    if (normalised_residual(times, frames, j, i, i - 2, i - 1, radius) > 1)
      frames[i].confidence[j] = 0;
  }
}

}  // namespace limbwise::lift
