#include "segmentation/src/body_evidence.hpp"

#include <memory>

namespace limbwise::segment {
namespace {

/// A pixel's log-odds are at most those that the background gives.
constexpr float kSure = 3;
/// The margin's log-odds are `kAtOutline` less `kSlope` for each unit, and fall faster outside.
constexpr float kAtOutline = 0.6f, kSlope = 1.8f, kCurve = 0.3f;
/// Neither colour nor change says more than this.
constexpr float kMaxRatio = 4;
/// A part has few pixels, so the whole body's counts make up this share of its own.
constexpr float kWholeBody = 0.3f;
/// The share that a colour, or a verdict, is given if it was never counted.
constexpr float kRareColour = 1e-4f, kRareVerdict = 0.01f;

constexpr int kLumas = 24, kChromas = 16, kColours = kLumas * kChromas * kChromas;
/// The background's verdicts: unknown, a textured match, a plain one, a faint change, a clear one.
constexpr int kVerdicts = 5;

/// Bins are narrow among dark and pale colours, where clothes and rooms differ least.
class ColourBins {
 public:
  ColourBins() {
    for (int level = 0; level < 256; ++level) {
      const float chroma = kChromas / 2.f + 2.6f * std::asinh((level - 128) / 8.f);
      lumas_[level] = int((kLumas - 0.01f) * std::pow(level / 255.f, 0.7f));
      chromas_[level] = std::clamp(int(std::lround(chroma)), 0, kChromas - 1);
    }
  }

  int operator()(const Colours& frame, int x, int y) const {
    const auto level = [&](int c, float offset) {
      return std::clamp(int(frame[c][y][x] + offset), 0, 255);
    };
    return (lumas_[level(0, 0.5f)] * kChromas + chromas_[level(1, 128.5f)]) * kChromas +
           chromas_[level(2, 128.5f)];
  }

 private:
  std::array<std::uint8_t, 256> lumas_, chromas_;
};

/// How often each of `Bins` values occurs in each part's core and in its surroundings.
template <int Bins>
class Tally {
 public:
  void add(int part, float margin, int bin) {
    if (margin > kCore && margin < kClear) return;
    const bool inside = margin <= kCore;
    ++counts_[inside][part][bin], ++totals_[inside][part];
  }

  /// Spreads each count over the bins that lie `stride` apart.
  void blur(int stride) {
    for (auto& side : counts_) {
      for (auto& counts : side) {
        const std::array<float, Bins> sharp = counts;
        for (int i = stride; i < Bins - stride; ++i) {
          counts[i] = (sharp[i - stride] + 2 * sharp[i] + sharp[i + stride]) / 4;
        }
      }
    }
  }

  float log_ratio(int part, int bin, float floor) {
    float& known = ratios_[part][bin];
    if (known == 0) known = std::log((share(1, part, bin) + floor) / (share(0, part, bin) + floor));
    return std::clamp(known, -kMaxRatio, kMaxRatio);
  }

 private:
  float share(bool inside, int part, int bin) const {
    float count = 0, total = 1;
    for (int i = 0; i < kParts; ++i) count += counts_[inside][i][bin], total += totals_[inside][i];
    const float own = counts_[inside][part][bin] / (totals_[inside][part] + 1);
    return std::lerp(own, count / total, kWholeBody);
  }

  std::array<float, Bins> counts_[2][kParts]{};
  std::array<float, Bins> ratios_[kParts]{};  ///< 0 until one is asked for.
  float totals_[2][kParts]{};
};

}  // namespace

void BodyEvidence::weigh(const Colours& frame, const BodyShapes& shapes,
                         const Comparison* comparison, const Mask& unseen) {
  static const ColourBins colour_bin;
  divided = comparison ? comparison->change : frame;
  log_odds =
      comparison ? comparison->evidence : Plane<float>(frame.width(), frame.height(), -kSure);
  const auto verdict = [&](int x, int y) {
    if (!comparison || (!unseen.empty() && unseen[y][x])) return 0;
    const float evidence = comparison->evidence[y][x];
    return 1 + (evidence > -1.2f) + (evidence > 0) + (evidence > 2);
  };
  for (std::size_t body = 0; body < shapes.bodies.size(); ++body) {
    const auto colours = std::make_unique<Tally<kColours>>();
    Tally<kVerdicts> verdicts;
    shapes.each_pixel(body, [&](int x, int y, float margin, int part) {
      colours->add(part, margin, colour_bin(frame, x, y));
      if (const int own = verdict(x, y)) verdicts.add(part, margin, own);
    });
    for (const int stride : {1, kChromas, kChromas * kChromas}) colours->blur(stride);
    shapes.each_pixel(body, [&](int x, int y, float margin, int part) {
      const float colour = colours->log_ratio(part, colour_bin(frame, x, y), kRareColour);
      const float change = verdicts.log_ratio(part, verdict(x, y), kRareVerdict);
      const float sum =
          kAtOutline - (kSlope + kCurve * std::max(margin, 0.f)) * margin + colour + change;
      log_odds[y][x] = std::clamp(sum, -kSure, kSure);
      for (int c = 0; c < 3; ++c) divided[c][y][x] = frame[c][y][x];
    });
  }
}

}  // namespace limbwise::segment
