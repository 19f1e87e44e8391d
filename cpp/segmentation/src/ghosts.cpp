#include "segmentation/src/ghosts.hpp"

#include <numeric>

namespace limbwise::segment {
namespace {

constexpr int kMinArea = 20;
constexpr float kFaintEdge = 10;  // Levels; a smaller step may be noise or ringing.

// Mean votes along an outline. In clutter, votes scatter and neighbours vote alike, so a ghost must
// also pass `kScatter` times the root of its length.
constexpr float kGhostVote = -0.08f, kEdgelessVote = 0.1f, kScatter = 2;
/// Where a blob at rest touches moving foreground, it is probably a part of that.
constexpr float kCoveredVote = 0.5f;
/// People fidget. After this many frames of perfect rest, less and less proof of a ghost is needed.
constexpr float kPause = 50;

/// Gradients point the same way if their cosine is above this, as a fifth do by chance. Light keeps
/// three times that share.
constexpr float kSameWay = 0.8f, kKeptShare = 0.6f;

struct Outline {
  float votes = 0;  ///< From -1 for an edge in the background only to 1 for one in the frame only.
  int open = 0;     ///< Its length against the background.
  int covered = 0;  ///< Its length against other foreground.
};

Outline trace(const Blob& blob, const Mask& part, const Mask& mask, const Colours& frame,
              const Colours& expected) {
  Outline outline;
  const auto cross = [&](int x, int y, int right, int down) {
    const int u = x + right, v = y + down;
    if (u < 0 || v < 0 || u >= mask.width() || v >= mask.height() || part[v][u]) return;
    if (mask[v][u]) return void(++outline.covered);
    // Edges are blurred over a pixel or two, so the step is taken from one pixel further each way.
    const float now = frame.step(x - right, y - down, u + right, v + down);
    const float then = expected.step(x - right, y - down, u + right, v + down);
    outline.votes += (now - then) / (now + then + kFaintEdge);
    ++outline.open;
  };
  for (const auto& [y, left, right] : blob.runs) {
    cross(left, y, -1, 0), cross(right - 1, y, 1, 0);
    const std::uint8_t *above = part[y - 1], *below = part[y + 1];
    for (int x = left; x < right; ++x) {
      if (!above[x]) cross(x, y, 0, -1);
      if (!below[x]) cross(x, y, 0, 1);
    }
  }
  return outline;
}

/// Of a blob's inner pixels: those with a gradient in the frame or the background, and those where
/// both gradients point the same way.
struct Texture {
  int inner = 0, textured = 0, kept = 0;
};

Texture compare_texture(const Blob& blob, const Mask& part, const Plane<float>& frame,
                        const Plane<float>& expected) {
  Texture texture;
  for (const auto& [y, left, right] : blob.runs) {
    const std::uint8_t *above = part[y - 2], *below = part[y + 2];
    const auto gradient = [y](const Plane<float>& luma, int x) {
      // Three pixels a side, so that noise does not pass for texture.
      const float *up = luma[y - 1] + x, *row = luma[y] + x, *down = luma[y + 1] + x;
      const float falling = down[1] - up[-1], rising = up[1] - down[-1];
      return std::pair((falling + rising + row[1] - row[-1]) / 3,
                       (falling - rising + down[0] - up[0]) / 3);
    };
    for (int x = left + 2; x < right - 2; ++x) {
      if (!above[x] || !below[x]) continue;
      const auto [a, b] = gradient(frame, x);
      const auto [c, d] = gradient(expected, x);
      const float now = a * a + b * b, then = c * c + d * d, along = a * c + b * d;
      const bool textured = std::max(now, then) > kFaintEdge * kFaintEdge;
      ++texture.inner, texture.textured += textured;
      texture.kept += textured && along * std::abs(along) > kSameWay * kSameWay * now * then;
    }
  }
  return texture;
}

/// Whether most of a blob is far more like the former background than the present one.
bool has_returned(const Blob& blob, const Comparison& comparison, const Background& background) {
  int count = 0;
  for (const auto& [y, left, right] : blob.runs) {
    const float *change = comparison.change[0][y], *former = background.former[y];
    const float* present = background.colours[0][y];
    for (int x = left; x < right; ++x) {
      count += 3 * std::abs(present[x] + change[x] - former[x]) < std::abs(change[x]);
    }
  }
  return 2 * count > blob.area;
}

float mean_rest(const Blob& blob, const Mask& still) {
  float sum = 0;
  for (const auto& [y, left, right] : blob.runs)
    sum += std::reduce(still[y] + left, still[y] + right, 0);
  return sum / blob.area;
}

/// The pixels of the mask around which most are at rest; noise stirs single ones.
Mask at_rest(const Mask& mask, const Stillness& rest) {
  const auto [still, frames] = rest;
  Mask part = mask;
  std::vector<std::uint8_t> columns(mask.width() + 2);
  std::uint8_t* counts = &columns[1];
  for (int y = 0, width = mask.width(); y < mask.height(); ++y) {
    const std::uint8_t *above = still[y - 1], *own = still[y], *below = still[y + 1];
    for (int x = 0; x < width; ++x) {
      counts[x] = (above[x] >= frames) + (own[x] >= frames) + (below[x] >= frames);
    }
    std::uint8_t* row = part[y];
    for (int x = 0; x < width; ++x) {
      row[x] &= std::uint8_t(counts[x - 1] + counts[x] + counts[x + 1]) >= 5;
    }
  }
  return part;
}

bool is_ghost(const Outline& outline, float frames_at_rest) {
  const float bar = kGhostVote * outline.open - kScatter * std::sqrt(outline.open);
  return outline.votes + kCoveredVote * outline.covered <
         bar * std::min(kPause / frames_at_rest, 1.f);
}

/// Light keeps the texture, or on a plain surface it has no edge.
bool is_light(const Texture& texture, bool edgeless) {
  if (texture.textured >= kMinArea && texture.kept > kKeptShare * texture.textured) return true;
  const bool plain = texture.inner >= kMinArea && 10 * texture.textured < texture.inner;
  return plain && edgeless;
}

}  // namespace

void absorb_ghosts(const Colours& frame, const Comparison& comparison, const Stillness& rest,
                   int least_light, Mask& mask, Background& background) {
  const Mask part = at_rest(mask, rest);
  const Colours& expected = comparison.expected;
  Mask ghosts;
  for (const Blob& blob : find_blobs(part)) {
    if (blob.area < kMinArea) continue;
    const Outline outline = trace(blob, part, mask, frame, expected);
    const bool alone = outline.open >= outline.covered;
    const bool edgeless = alone && outline.votes < kEdgelessVote * outline.open;
    if ((alone && is_ghost(outline, mean_rest(blob, rest.frames))) ||
        (edgeless && has_returned(blob, comparison, background)) ||
        (blob.area >= least_light &&
         is_light(compare_texture(blob, part, frame[0], expected[0]), edgeless))) {
      if (ghosts.empty()) ghosts = Mask(mask.width(), mask.height());
      paint(blob, 1, ghosts);
    }
  }
  if (ghosts.empty()) return;
  // A ghost's blurred rim goes with it, unless someone is there.
  for (const Blob& blob : find_blobs(dilated(ghosts, kBlur))) {
    for (const auto& [y, left, right] : blob.runs) {
      for (int x = left; x < right; ++x) {
        if (!ghosts[y][x] && (mask[y][x] || rest.frames[y][x] < rest.least)) continue;
        comparison.replace(background, x, y);
        mask[y][x] = 0;
      }
    }
  }
}

}  // namespace limbwise::segment
