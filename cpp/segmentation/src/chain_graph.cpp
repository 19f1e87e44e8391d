#include "segmentation/src/chain_graph.hpp"

#include <optional>

#include "limbwise/regions/cut.hpp"
#include "limbwise/regions/image.hpp"
#include "segmentation/src/blobs.hpp"

namespace limbwise::segment {
namespace {

using regions::kNoRegion;
using regions::Label;

constexpr int kTile = 4;
/// A tile is looked at if its evidence in favour adds up to that of two sure pixels.
constexpr float kSeed = 6;

// What is divided is the change, not the frame: there the background's own edges have cancelled.
// Chroma has less noise than luma, and the evidence spans about as much as a faint edge.
constexpr float kChromaScale = 1.5f, kEvidenceScale = 4;
constexpr regions::ImageOptions kDivision{6, {.tolerance = 6, .small_area = 32}};

/// The log-odds that a pixel of border costs, times the fourth root of the changed area: a near
/// person needs more smoothing than a far one, whose limbs are two pixels wide.
constexpr double kBond = 0.4;
/// A step of this many levels halves a bond, and no step takes away the last tenth.
constexpr double kBondEdge = 12, kMinBondShare = 0.1;
/// What the previous mask says of a pixel, for or against. It tips a balance, and no more.
constexpr double kPrevious = 0.4;

/// A region has changed if its mean has by this many levels, which lighting errors stay below. It
/// is plain if its evidence is above -kFlat, and then holds only kWeak a pixel against the
/// foreground.
constexpr double kFaint = 3, kFlat = 1.2, kWeak = 0.1;

/// Smaller blobs are dropped: in pixels, or as a share of the picture if that is more.
constexpr int kSpeck = 30, kSpecksInPicture = 2500;

/// The tiles worth a closer look, in groups that can be labelled apart.
std::vector<Blob> find_windows(const Plane<float>& evidence) {
  const int width = evidence.width(), height = evidence.height();
  Mask tiles((width + kTile - 1) / kTile, (height + kTile - 1) / kTile);
  std::vector<float> sums(tiles.width() * kTile);
  for (int row = 0; row < tiles.height(); ++row) {
    std::ranges::fill(sums, 0.f);
    for (int y = row * kTile; y < (row + 1) * kTile; ++y) {
      const float* line = evidence[y];
      for (int x = 0; x < width; ++x) sums[x] += (line[x] + std::abs(line[x])) / 2;
    }
    std::uint8_t* seeds = tiles[row];
    for (int i = 0, count = tiles.width(); i < count; ++i) {
      const float* sum = &sums[i * kTile];
      seeds[i] = sum[0] + sum[1] + sum[2] + sum[3] > kSeed;
    }
  }
  tiles = dilated(std::move(tiles), 1);
  // What lies between two parts of a group may be clothing of the background's colour.
  for (const Blob& group : find_blobs(tiles)) {
    for (std::size_t i = 1; i < group.runs.size(); ++i) {
      const Run &before = group.runs[i - 1], &run = group.runs[i];
      if (before.y == run.y) std::fill(tiles[run.y] + before.right, tiles[run.y] + run.left, 1);
    }
  }
  std::vector<Blob> windows;
  for (const Blob& group : find_blobs(tiles)) {
    Blob& window = windows.emplace_back();
    for (const auto& [row, left, right] : group.runs) {
      for (int y = row * kTile; y < std::min((row + 1) * kTile, height); ++y) {
        window.add({y, left * kTile, std::min(right * kTile, width)});
      }
    }
  }
  return windows;
}

/// A region's evidence is that of its pixels, and more: its mean shows a change that is too faint
/// for any one of them. A plain region that has changed may be clothing like the wall, so it says
/// next to nothing, and its neighbours decide.
double log_odds_of(const regions::Region& region) {
  const double evidence = region.mean(3) / kEvidenceScale;
  const bool changed = std::hypot(region.mean(0), region.mean(1), region.mean(2)) > kFaint;
  return region.area * (changed && evidence > -kFlat ? std::max(evidence, -kWeak) : evidence);
}

/// One window's regions and their labels.
class Window {
 public:
  Window(const Blob& pixels, const Evidence& given, const Options& options)
      : pixels_(pixels), box_(pixels.box), given_(given) {
    std::vector<float> values(4 * box_.width() * box_.height());
    std::vector<std::uint8_t> valid(box_.width() * box_.height());
    for (const auto& [y, left, right] : pixels.runs) {
      std::fill_n(&valid[index(left, y)], right - left, 1);
      float* to = &values[4 * index(left, y)];
      const Colours& change = given.divided;
      const float *luma = change[0][y], *blue = change[1][y], *red = change[2][y];
      const float* evidence = given.log_odds[y];
      for (int x = left; x < right; ++x) {
        *to++ = luma[x];
        *to++ = kChromaScale * blue[x];
        *to++ = kChromaScale * red[x];
        *to++ = kEvidenceScale * evidence[x];
      }
    }
    const auto divide =
        options.unit == Unit::kRegions ? regions::segment_image : regions::oversegment;
    partition_ = divide({box_.width(), box_.height(), 4, values, valid}, kDivision);
  }

  void label(const Mask& previous) {
    const regions::Graph& graph = partition_.graph;
    std::vector<double> log_odds;
    double changed = 0;
    for (const regions::Region& region : graph.regions) {
      log_odds.push_back(log_odds_of(region));
      changed += region.sums[3] > 0 ? region.area : 0;
    }
    const double bond = kBond * std::sqrt(std::sqrt(changed));
    tie_to_surroundings(bond, log_odds);
    if (!previous.empty()) recall(previous, log_odds);
    std::vector<regions::Bond> bonds;
    for (const auto& [a, b, length, contrast] : graph.borders) {
      const double edge = contrast / (length * kBondEdge);
      bonds.push_back({a, b, bond * length * (kMinBondShare + 1 / (1 + edge * edge))});
    }
    chosen_ = regions::most_probable(log_odds, bonds);
  }

  /// Returns the next free label.
  Label draw(Label first, Foreground& foreground) const {
    std::vector<Label> names;
    for (const bool chosen : chosen_) names.push_back(chosen ? first++ : kNoRegion);
    for (const auto& [y, left, right] : pixels_.runs) {
      const Label* labels = &partition_.labels[index(left, y)];
      std::transform(labels, labels + right - left, foreground.mask[y] + left,
                     [&](Label label) { return chosen_[label]; });
      if (foreground.regions.empty()) continue;
      std::transform(labels, labels + right - left, foreground.regions[y] + left,
                     [&](Label label) { return names[label]; });
    }
    return first;
  }

 private:
  std::size_t index(int x, int y) const { return (y - box_.top) * box_.width() + x - box_.left; }

  /// All around the window is background, except beyond the picture's edge.
  void tie_to_surroundings(double bond, std::vector<double>& log_odds) const {
    const std::vector<Label>& labels = partition_.labels;
    for (const auto& [y, left, right] : pixels_.runs) {
      if (left > 0) log_odds[labels[index(left, y)]] -= bond;
      if (right < given_.divided.width()) log_odds[labels[index(right - 1, y)]] -= bond;
      for (const int v : {y - 1, y + 1}) {
        if (v < 0 || v >= given_.divided.height() || v / kTile == y / kTile) continue;
        for (int x = left; x < right; ++x) {
          if (v < box_.top || v >= box_.bottom || labels[index(x, v)] == kNoRegion) {
            log_odds[labels[index(x, y)]] -= bond;
          }
        }
      }
    }
  }

  void recall(const Mask& previous, std::vector<double>& log_odds) const {
    for (const auto& [y, left, right] : pixels_.runs) {
      const Label* labels = &partition_.labels[index(left, y)];
      const std::uint8_t* before = previous[y] + left;
      for (int i = 0; i < right - left; ++i) log_odds[labels[i]] += kPrevious * (2 * before[i] - 1);
    }
  }

  const Blob& pixels_;
  const Box box_;
  const Evidence& given_;
  regions::Partition partition_;
  std::vector<std::uint8_t> chosen_;
};

void label_windows(const Evidence& given, const Mask& previous, const Options& options,
                   Foreground& foreground) {
  constexpr int kAreaForThreads = 8000;
  const std::vector<Blob> areas = find_windows(given.log_odds);
  std::vector<std::optional<Window>> windows(areas.size());
  int total = 0, largest = 0;
  for (const Blob& pixels : areas) total += pixels.area, largest = std::max(largest, pixels.area);
  // Threads share the windows, unless one outweighs the rest and had better be shared itself.
  const bool apart = total > kAreaForThreads && 3 * largest < 2 * total;
  runtime::parallel_each(areas.size(), apart ? 1 : areas.size() + 1, [&](std::size_t i) {
    windows[i].emplace(areas[i], given, options).label(previous);
  });
  Label next = 0;
  for (const std::optional<Window>& window : windows) next = window->draw(next, foreground);
}

}  // namespace

Foreground find_foreground(const Evidence& given, const Mask& previous, const Options& options) {
  const Plane<float>& evidence = given.log_odds;
  const int width = evidence.width(), height = evidence.height();
  Foreground foreground(width, height, options);
  if (options.unit == Unit::kPixels) {
    for (int y = 0; y < height; ++y) {
      std::transform(evidence[y], evidence[y] + width, foreground.mask[y],
                     [](float e) { return e > 0; });
    }
  } else {
    const Mask none;
    label_windows(given, options.previous_frame ? previous : none, options, foreground);
  }
  for (const Blob& blob : find_blobs(foreground.mask)) {
    if (blob.area < std::max(kSpeck, width * height / kSpecksInPicture))
      paint(blob, 0, foreground.mask);
  }
  return foreground;
}

}  // namespace limbwise::segment
