#include "segmentation/src/survey.hpp"

#include <limits>
#include <numeric>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "segmentation/src/chain_graph.hpp"
#include "segmentation/src/colour_kernel.hpp"
#include "segmentation/src/ghosts.hpp"
#include "segmentation/src/patch_matcher.hpp"

namespace limbwise::segment {
namespace {

constexpr std::size_t kMaxSamples = 48, kMinSamples = 3;
/// Colours this close, in levels, count as one: well above noise, below most clothing's contrast.
constexpr std::uint8_t kSameColour = 16;
constexpr float kOffsets[] = {0, 128, 128};

Sample pack(const Colours& colours) {
  Sample sample;
  const int width = colours.width();
  for (int c = 0; c < 3; ++c) {
    sample[c] = Plane<std::uint8_t>(width, colours.height());
    for (int y = 0; y < colours.height(); ++y) {
      std::transform(colours[c][y], colours[c][y] + width, sample[c][y], [=](float value) {
        return static_cast<std::uint8_t>(std::clamp(int(value + kOffsets[c] + 0.5f), 0, 255));
      });
    }
  }
  return sample;
}

void unpack(const Sample& sample, Colours& colours) {
  runtime::checkpoint();
  for (int c = 0; c < 3; ++c) {
    for (int y = 0; y < colours.height(); ++y) {
      std::transform(sample[c][y], sample[c][y] + colours.width(), colours[c][y],
                     [=](std::uint8_t value) { return value - kOffsets[c]; });
      colours[c].pad(y);
    }
  }
}

/// The samples that show the frame's view, moved onto it.
std::vector<Sample> aligned(const std::vector<Sample>& samples, const Colours& frame,
                            float least_share) {
  const PatchMatcher matcher(frame[0]);
  std::vector<Sample> kept;
  Colours colours = frame;
  for (const Sample& sample : samples) {
    unpack(sample, colours);
    const std::optional<Shift> shift = matcher.find_in(colours[0], least_share);
    if (!shift) continue;
    for (int c = 0; shift->any() && c < 3; ++c) {
      colours[c] = shifted(colours[c], {-shift->right, -shift->down}, frame[c]);
    }
    kept.push_back(shift->any() ? pack(colours) : sample);
  }
  return kept;
}

/// Gives every sample the light of the one whose brightness is the median.
void equalise_light(std::vector<Sample>& samples) {
  const int width = samples[0][0].width(), height = samples[0][0].height();
  std::vector<std::pair<std::int64_t, const Sample*>> ranked;
  for (const Sample& sample : samples) {
    std::int64_t sum = 0;
    for (int y = 0; y < height; ++y) sum += std::reduce(sample[0][y], sample[0][y] + width, 0);
    ranked.emplace_back(sum, &sample);
  }
  std::ranges::sort(ranked);
  Colours reference(width, height), colours = reference;
  unpack(*ranked[ranked.size() / 2].second, reference);
  Comparison comparison;
  for (Sample& sample : samples) {
    unpack(sample, colours);
    comparison.subtract(reference, colours, {});
    sample = pack(comparison.expected);
  }
}

Colours typical_colours(const std::vector<Sample>& samples) {
  const int width = samples[0][0].width(), height = samples[0][0].height(), count = samples.size();
  Sample typical = samples[0];
  runtime::parallel_for(height, [&](int y) {
    std::vector<const std::uint8_t*> rows;
    for (const Sample& sample : samples) {
      for (const auto& plane : sample) rows.push_back(plane[y]);
    }
    std::vector<std::uint16_t> scratch(std::size_t(count) * width);
    std::vector<std::uint8_t> best(width);
    LIMBWISE_DISPATCH(most_typical)
    ({rows.data(), count, width}, kSameColour, scratch.data(), best.data());
    for (int c = 0; c < 3; ++c) {
      for (int x = 0; x < width; ++x) typical[c][y][x] = rows[3 * best[x] + c][x];
    }
  });
  Colours colours(width, height);
  unpack(typical, colours);
  return colours;
}

Mask unchanged(const Sample& before, const Sample& after) {
  Mask still(after[0].width(), after[0].height());
  for (int y = 0; y < still.height(); ++y) {
    std::transform(before[0][y], before[0][y] + still.width(), after[0][y], still[y],
                   [](int a, int b) { return std::abs(a - b) < kSameColour; });
  }
  return still;
}

/// The mean and variance of what the samples show where no one hides the background.
class Average {
 public:
  Average(int width, int height) : sums_(width, height), tallies_(width, height) {}

  void add(const Comparison& comparison, const Mask& hidden) {
    const int width = hidden.width();
    for_rows(width, hidden.height(), [&](int y) {
      const std::uint8_t* covered = hidden[y];
      float* counts = tallies_[2][y];
      for (int x = 0; x < width; ++x) counts[x] += 1 - covered[x];
      for (int c = 0; c < 3; ++c) {
        const float *raw = comparison.raw_change[c][y], *clean = comparison.change[c][y];
        float *sums = sums_[c][y], *sizes = tallies_[c > 0][y];
        for (int x = 0; x < width; ++x) sums[x] += (1 - covered[x]) * raw[x];
        for (int x = 0; x < width; ++x) sizes[x] += (1 - covered[x]) * std::abs(clean[x]);
      }
    });
  }

  void apply(Background& background) const {
    constexpr float kDeviationOfMeanSize = 1.25f;  // sqrt(pi / 2); less swayed by shadows.
    for (int y = 0; y < sums_.height(); ++y) {
      for (int x = 0; x < sums_.width(); ++x) {
        const float count = tallies_[2][y][x];
        if (count < kMinSamples) continue;
        for (int c = 0; c < 3; ++c) background.colours[c][y][x] += sums_[c][y][x] / count;
        background.colours[0][y][x] = std::max(background.colours[0][y][x], 0.f);
        const float luma = kDeviationOfMeanSize * tallies_[0][y][x] / count;
        const float chroma = kDeviationOfMeanSize * tallies_[1][y][x] / (2 * count);
        background.luma_variance[y][x] = luma * luma;
        background.chroma_variance[y][x] = chroma * chroma;
      }
      for (auto& plane : background.colours) plane.pad(y);
    }
  }

 private:
  Colours sums_, tallies_;  // The tallies: sizes of change in luma and chroma, and their number.
};

}  // namespace

Survey::Survey(const Options& options)
    : state_(new State{options, Scale(options.working_pixels), {}}) {
  options.check();
}
Survey::Survey(Survey&&) noexcept = default;
Survey::~Survey() = default;

bool Survey::wants(std::int64_t index) const {
  require(state_ != nullptr, "a segmenter has taken over this survey");
  return index % state_->stride == 0;
}

void Survey::add(const Frame& frame) {
  require(state_ != nullptr, "a segmenter has taken over this survey");
  Colours colours;
  state_->scale.shrink(frame, colours);
  std::vector<Sample>& samples = state_->samples;
  samples.push_back(pack(colours));
  if (samples.size() <= kMaxSamples) return;
  for (std::size_t i = 2; i < samples.size(); i += 2) samples[i / 2] = std::move(samples[i]);
  samples.resize(kMaxSamples / 2 + 1);
  state_->stride *= 2;
}

std::optional<Background> learn_background(const std::vector<Sample>& all, const Colours& frame,
                                           Options options) {
  std::vector<Sample> samples = aligned(all, frame, PatchMatcher::kClear);
  if (4 * samples.size() < all.size()) samples = aligned(all, frame, PatchMatcher::kCrowded);
  if (samples.size() < kMinSamples) return {};
  equalise_light(samples);
  options.describe = false;
  Background background(typical_colours(samples));
  Colours colours = frame;
  Comparison comparison;
  const auto mask_of = [&](const Sample& sample) {
    unpack(sample, colours);
    comparison.compare(colours, background, {}, options);
    return find_foreground(comparison, {}, options).mask;
  };
  // A lamp that was on for half of the clip would leave a patchwork, so it is taken in whole.
  // Smaller patches of light are the shadows of people who stand still.
  const int lamp_area = frame.width() * frame.height() / 20;
  for (std::size_t i = 1; i < samples.size(); ++i) {
    Mask mask = mask_of(samples[i]);
    absorb_ghosts(colours, comparison, {unchanged(samples[i - 1], samples[i]), 1}, lamp_area, mask,
                  background);
  }
  Average average(frame.width(), frame.height());
  for (const Sample& sample : samples) average.add(comparison, dilated(mask_of(sample), kBlur));
  average.apply(background);
  background.former.fill(NAN);  // Those who were replaced here will stand there again.
  background.frames = std::numeric_limits<int>::max();
  return background;
}

}  // namespace limbwise::segment
