#include "segmentation/src/patch_matcher.hpp"

#include <bit>
#include <numeric>

namespace limbwise::segment {
namespace {

constexpr int kColumns = 8, kRows = 6;  // The grid of cells; each gives its best patch.
constexpr int kLargestShift = 4;        // The largest shift between two frames that is followed.
constexpr int kSide = PatchMatcher::kSide;
/// The least mean squared step between pixels two apart, in the direction where it is smallest.
constexpr float kMinTexture = 25;
constexpr float kMinCrosswise = 0.15f;  // That direction's least share of the texture.
/// Correlations: no other shift need be tried; the patch is found; another shift is truly better.
constexpr float kCertain = 0.95f, kFound = 0.7f, kClearlyBetter = 0.05f;
/// Texture, unlike grain, resembles itself one pixel along: the least sum over both axes.
constexpr float kCoherent = 0.5f;
/// Noise lowers every correlation, but chance seldom puts a clear peak exactly in place.
constexpr float kFoundInPlace = 0.35f, kPeak = 0.15f;
constexpr float kSameMean = 3;  // Levels.
/// A camera moves the whole picture, and a person only a part of its width.
constexpr int kMinColumns = 6, kMinPatches = 12;

/// The smaller eigenvalue of the structure tensor: large only where every shift shows.
float texture(const Plane<float>& luma, int left, int top) {
  float xx = 0, xy = 0, yy = 0;
  for (int y = top + 1; y < top + kSide; y += 2) {
    const float *above = luma[y - 1], *row = luma[y], *below = luma[y + 1];
    for (int x = left + 1; x < left + kSide; x += 2) {
      const float across = row[x + 1] - row[x - 1], down = below[x] - above[x];
      xx += across * across, xy += across * down, yy += down * down;
    }
  }
  const float smaller = (xx + yy - std::sqrt((xx - yy) * (xx - yy) + 4 * xy * xy)) / 2;
  // A patch that is mostly one line, such as a railing, would be found again anywhere along it.
  return smaller > kMinCrosswise * (xx + yy) ? smaller / (kSide * kSide / 4) : 0;
}

float mean_of(const Plane<float>& luma, int left, int top) {
  float sum = 0;
  for (int y = top; y < top + kSide; ++y)
    sum += std::reduce(luma[y] + left, luma[y] + left + kSide);
  return sum / (kSide * kSide);
}

struct PatchCoverage {
  int count = 0;
  unsigned columns = 0;

  void add(int column) { ++count, columns |= 1u << column; }
  bool wide() const { return count >= kMinPatches && std::popcount(columns) >= kMinColumns; }
};

}  // namespace

PatchMatcher::PatchMatcher(const Plane<float>& luma) {
  const int width = luma.width() - kSide - 2 * kLargestShift,
            height = luma.height() - kSide - 2 * kLargestShift;
  if (width < kColumns || height < kRows) return;
  PatchCoverage spread;
  for (int cell = 0; cell < kColumns * kRows; ++cell) {
    const int column = cell % kColumns, row = cell / kColumns;
    Patch patch{0, 0, column, 0, {}};
    float best = kMinTexture;
    for (int y = row * height / kRows; y < (row + 1) * height / kRows; y += kSide) {
      for (int x = column * width / kColumns; x < (column + 1) * width / kColumns; x += kSide) {
        const float found = texture(luma, x + kLargestShift, y + kLargestShift);
        if (found > best)
          best = found, patch.left = x + kLargestShift, patch.top = y + kLargestShift;
      }
    }
    if (best == kMinTexture) continue;
    for (int y = 0; y < kSide; ++y) {
      std::copy_n(luma[patch.top + y] + patch.left, kSide, &patch.values[y * kSide]);
    }
    float squares = 0;
    patch.mean = mean_of(luma, patch.left, patch.top);
    for (float& value : patch.values) value -= patch.mean, squares += value * value;
    for (float& value : patch.values) value /= std::sqrt(squares + 1);
    if (correlation(patch, luma, {1, 0}) + correlation(patch, luma, {0, 1}) < kCoherent) continue;
    patches_.push_back(patch);
    spread.add(column);
  }
  if (!spread.wide()) patches_.clear();
}

float PatchMatcher::correlation(const Patch& patch, const Plane<float>& luma, Shift shift) {
  using Four = float __attribute__((vector_size(16)));
  Four sums{}, squares{}, products{};
  const float level = luma[patch.top + shift.down][patch.left + shift.right];
  for (int y = 0; y < kSide; ++y) {
    const float* row = luma[patch.top + shift.down + y] + patch.left + shift.right;
    for (int x = 0; x < kSide; x += 4) {
      Four seen, known;
      __builtin_memcpy(&seen, row + x, sizeof seen);
      __builtin_memcpy(&known, &patch.values[y * kSide + x], sizeof known);
      seen -= level;
      sums += seen, squares += seen * seen, products += seen * known;
    }
  }
  const auto total = [](Four four) { return four[0] + four[1] + four[2] + four[3]; };
  const float scatter = total(squares) - total(sums) * total(sums) / (kSide * kSide);
  return total(products) / std::sqrt(std::max(scatter, 0.f) + 1);
}

std::optional<Shift> PatchMatcher::find_in(const Plane<float>& luma, float least_share) const {
  const std::size_t count = patches_.size();
  std::vector<float> in_place;
  for (const Patch& patch : patches_) in_place.push_back(correlation(patch, luma, {}));
  const std::size_t certain = std::ranges::count_if(in_place, [](float c) { return c > kCertain; });
  if (2 * certain >= count) return Shift{};

  std::vector<float> rights, downs;
  std::vector<std::pair<Shift, int>> found;
  std::size_t silent = 0;
  for (std::size_t i = 0, unmoved = 0; i < count; ++i) {
    Shift best;
    float highest = in_place[i] + kClearlyBetter, afar = -1;
    for (int down = -kLargestShift; in_place[i] <= kCertain && down <= kLargestShift; ++down) {
      for (int right = -kLargestShift; right <= kLargestShift; ++right) {
        const float score = correlation(patches_[i], luma, {right, down});
        if (score > highest) highest = score, best = {right, down};
        if (std::max(std::abs(right), std::abs(down)) == kLargestShift)
          afar = std::max(afar, score);
      }
    }
    const bool peak = !best.any() && in_place[i] > std::max(kFoundInPlace, afar + kPeak);
    if (!peak && highest < kFound) {
      // What passed for texture may be noise, which is never found again but keeps its mean.
      const Patch& patch = patches_[i];
      silent += std::abs(mean_of(luma, patch.left, patch.top) - patch.mean) < kSameMean;
      continue;
    }
    if (!best.any() && 2 * ++unmoved >= count) return Shift{};
    rights.push_back(best.right), downs.push_back(best.down);
    found.emplace_back(best, patches_[i].column);
  }
  if (count - silent < kMinPatches || (found.empty() && 2 * silent > count)) return Shift{};
  if (found.empty()) return {};
  const Shift shift{int(median(rights)), int(median(downs))};
  PatchCoverage agreeing;
  for (const auto& [own, column] : found) {
    if (std::abs(own.right - shift.right) <= 1 && std::abs(own.down - shift.down) <= 1) {
      agreeing.add(column);
    }
  }
  // People may hide most of the scene, but what is found must agree: a zoom or a roll does not.
  const std::size_t votes = agreeing.count;
  if (votes < least_share * (count - silent) || 2 * votes < found.size()) return {};
  return agreeing.wide() ? shift : Shift{};
}

Plane<float> shifted(const Plane<float>& plane, Shift shift, Plane<float> beyond) {
  const int left = std::max(shift.right, 0), count = plane.width() - std::abs(shift.right);
  for (int y = std::max(shift.down, 0); y < plane.height() + std::min(shift.down, 0); ++y) {
    std::copy_n(plane[y - shift.down] + left - shift.right, count, beyond[y] + left);
    beyond.pad(y);
  }
  return beyond;
}

}  // namespace limbwise::segment
