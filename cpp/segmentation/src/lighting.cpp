#include "segmentation/src/lighting.hpp"

#include <optional>

namespace limbwise::segment {
namespace {

using Light = std::array<float, 3>;

constexpr int kProbes = 24;  // Along each side of the picture.
using Probes = std::optional<Light>[kProbes][kProbes];
/// Outside this range a camera clips, and ratios mean nothing.
constexpr float kDarkest = 8, kBrightest = 245;
/// A quarter has a light of its own only if its gains agree almost as well as the whole picture's.
constexpr float kSlack = 0.05f;

std::optional<Light> probe(const Colours& frame, const Colours& background, int x, int y) {
  const auto mean = [&](const Plane<float>& plane) {
    float sum = 0;
    for (int v = y - 1; v <= y + 1; ++v) sum += plane[v][x - 1] + plane[v][x] + plane[v][x + 1];
    return sum / 9;
  };
  const float now = mean(frame[0]), then = mean(background[0]);
  if (std::min(now, then) < kDarkest || std::max(now, then) > kBrightest) return {};
  return Light{now / then, mean(frame[1]) / now - mean(background[1]) / then,
               mean(frame[2]) / now - mean(background[2]) / then};
}

/// The middle of the narrowest range that holds half of the values, and that range relative to it.
/// Unlike the median, it is not pulled along by people, who tend to be all darker or all brighter.
std::pair<float, float> shortest_half(std::vector<float>& values) {
  std::ranges::sort(values);
  const std::size_t half = values.size() / 2;
  std::size_t best = 0;
  for (std::size_t i = 1; i + half < values.size(); ++i) {
    if (values[i + half] / values[i] < values[best + half] / values[best]) best = i;
  }
  return {values[best + half / 2], values[best + half] / values[best] - 1};
}

struct Estimate {
  Light light{1, 0, 0};
  float spread = INFINITY;
};

/// From a square of the probes; unknown if fewer than `least` of them are usable.
Estimate estimate(const Probes& probes, int top, int left, int side, std::size_t least) {
  std::vector<float> values[3];
  for (int row = top; row < top + side; ++row) {
    for (int column = left; column < left + side; ++column) {
      const std::optional<Light>& light = probes[row][column];
      for (int c = 0; light && c < 3; ++c) values[c].push_back((*light)[c]);
    }
  }
  if (values[0].size() < least) return {};
  const auto [gain, spread] = shortest_half(values[0]);
  return {{gain, median(values[1]), median(values[2])}, spread};
}

}  // namespace

Lighting::Lighting(const Colours& frame, const Colours& background, const Mask& hidden)
    : width_(frame.width()), height_(frame.height()) {
  Probes probes;
  for (int row = 0; row < kProbes; ++row) {
    for (int column = 0; column < kProbes; ++column) {
      const int x = (2 * column + 1) * width_ / (2 * kProbes);
      const int y = (2 * row + 1) * height_ / (2 * kProbes);
      if (hidden.empty() || !hidden[y][x]) probes[row][column] = probe(frame, background, x, y);
    }
  }
  const Estimate overall = estimate(probes, 0, 0, kProbes, kProbes);
  constexpr int kSide = kProbes / 2;
  for (int row = 0; row < kAnchors; ++row) {
    for (int column = 0; column < kAnchors; ++column) {
      const Estimate own =
          estimate(probes, row * kSide / 2, column * kSide / 2, kSide, kSide * kSide / 3);
      anchors_[row][column] = (own.spread < overall.spread + kSlack ? own : overall).light;
    }
  }
}

void Lighting::along_row(int y, float* gain, float* blue, float* red) const {
  // The anchors stand at one, two and three quarters of each side.
  const float down = std::clamp(4 * (y + 0.5f) / height_ - 1, 0.f, 2.f);
  const int row = down > 1, width = width_;
  float* const outputs[] = {gain, blue, red};
  for (int c = 0; c < 3; ++c) {
    const auto at = [&](int column) {
      return std::lerp(anchors_[row][column][c], anchors_[row + 1][column][c], down - row);
    };
    const float left = at(0), middle = at(1), right = at(2), step = 4.f / width;
    float* to = outputs[c];
    const int first = width / 4, second = width / 2, third = width - first;
    std::fill(to, to + first, left);
    for (int x = first; x < second; ++x) to[x] = middle + (middle - left) * step * (x - second);
    for (int x = second; x < third; ++x) to[x] = middle + (right - middle) * step * (x - second);
    std::fill(to + third, to + width, right);
  }
}

}  // namespace limbwise::segment
