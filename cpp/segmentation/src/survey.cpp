#include "segmentation/src/survey.hpp"

#include <limits>
#include <numeric>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "segmentation/src/body_shape.hpp"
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

struct Aligned {
  std::vector<Sample> samples;
  std::vector<std::vector<Skeleton>> skeletons;
};

/// The samples that show the frame's view, moved onto it.
Aligned aligned(const Survey::State& survey, const Colours& frame, float least_share) {
  const PatchMatcher matcher(frame[0]);
  Aligned kept;
  Colours colours = frame;
  for (std::size_t i = 0; i < survey.samples.size(); ++i) {
    const Sample& sample = survey.samples[i];
    unpack(sample, colours);
    const std::optional<Shift> shift = matcher.find_in(colours[0], least_share);
    if (!shift) continue;
    for (int c = 0; shift->any() && c < 3; ++c) {
      colours[c] = shifted(colours[c], {-shift->right, -shift->down}, frame[c]);
    }
    kept.samples.push_back(shift->any() ? pack(colours) : sample);
    for (Skeleton& skeleton : kept.skeletons.emplace_back(survey.skeletons[i])) {
      each_joint(skeleton, [&](Joint& joint) { joint.x -= shift->right, joint.y -= shift->down; });
    }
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

/// Gives each pixel near a skeleton its colour in a sample where people are farther from it.
/// Returns the pixels from which they never get clear, or nothing if there is no skeleton.
Mask paint_out_people(Aligned& survey) {
  constexpr float kSteps = 16;                 // To a unit of margin.
  constexpr float kSeenAt = 1.5f, kFarAt = 3;  // Margins: enough, and as good as any.
  std::vector<Sample>& samples = survey.samples;
  if (std::ranges::all_of(survey.skeletons, [](const auto& it) { return it.empty(); })) return {};
  const int width = samples[0][0].width(), height = samples[0][0].height();
  std::vector<Plane<std::int8_t>> margins;
  BodyShapes shapes;
  for (const std::vector<Skeleton>& skeletons : survey.skeletons) {
    runtime::checkpoint();
    shapes.draw(skeletons, width, height);
    auto& plane = margins.emplace_back(width, height, kSteps * kFarAt);
    for (std::size_t body = 0; body < shapes.bodies.size(); ++body) {
      shapes.each_pixel(body, [&](int x, int y, float margin, int) {
        plane[y][x] = std::int8_t(kSteps * std::min(margin, kFarAt));
      });
    }
  }
  Mask unseen(width, height);
  runtime::parallel_for(height, [&](int y) {
    std::vector<std::size_t> clear, hidden;
    for (int x = 0; x < width; ++x) {
      int farthest = 0, second = 0;  // One sample alone may have a wrong skeleton.
      for (const auto& plane : margins) {
        second = std::max(second, std::min<int>(plane[y][x], farthest));
        farthest = std::max<int>(farthest, plane[y][x]);
      }
      unseen[y][x] = second < kSteps * kSeenAt;
      clear.clear(), hidden.clear();
      for (std::size_t i = 0; i < samples.size(); ++i) {
        (margins[i][y][x] >= second - kSteps / 4 ? clear : hidden).push_back(i);
      }
      for (std::size_t i = 0; i < hidden.size() && !clear.empty(); ++i) {
        const Sample& donor = samples[clear[i % clear.size()]];
        for (int c = 0; c < 3; ++c) samples[hidden[i]][c][y][x] = donor[c][y][x];
      }
    }
  });
  return unseen;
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
  if (samples.size() == 1) state_->first = std::move(colours);
  state_->skeletons.emplace_back();
  state_->opening.reset();
  if (samples.size() <= kMaxSamples) return;
  const auto halve = [](auto& items) {
    for (std::size_t i = 2; i < items.size(); i += 2) items[i / 2] = std::move(items[i]);
    items.resize(kMaxSamples / 2 + 1);
  };
  halve(samples), halve(state_->skeletons);
  state_->stride *= 2;
}

void Survey::place(std::int64_t index, std::span<const Skeleton> skeletons) {
  if (!wants(index)) return;
  require(index >= 0 && index / state_->stride < std::ssize(state_->samples),
          "skeletons are placed in a frame that has not been added");
  if (!state_->options.skeletons) return;
  state_->skeletons[index / state_->stride] = state_->scale.shrink(skeletons);
  state_->has_skeletons |= !skeletons.empty();
  state_->opening.reset();
}

double Survey::missed(const Frame& frame, std::span<const Skeleton> skeletons) {
  require(state_ != nullptr, "a segmenter has taken over this survey");
  require(!state_->samples.empty(), "no frame has been added");
  Colours colours;
  state_->scale.shrink(frame, colours);
  BodyShapes shapes;
  shapes.draw(state_->scale.shrink(skeletons), colours.width(), colours.height());
  if (shapes.bodies.empty()) return 0;
  if (!state_->opening) state_->opening.emplace(learn_background(*state_, state_->first));
  std::optional<Background>& background = *state_->opening;
  if (!background) return 1;
  const auto shift =
      PatchMatcher(background->colours[0]).find_in(colours[0], PatchMatcher::kCrowded);
  if (!shift || shift->any()) return 1;
  Comparison comparison;
  comparison.compare(colours, *background, {}, state_->options);
  const Mask mask =
      find_foreground({comparison.change, comparison.evidence}, {}, state_->options).mask;
  double most = 0;
  for (std::size_t body = 0; body < shapes.bodies.size(); ++body) {
    std::array<int, kParts> core{}, left_out{};
    shapes.each_pixel(body, [&](int x, int y, float margin, int part) {
      if (margin < kCore) ++core[part], left_out[part] += !mask[y][x];
    });
    // A part counts for less if little of it is in view.
    const double few = 1 + std::reduce(core.begin(), core.end()) / 50.0;
    for (int i = 0; i < kParts; ++i) most = std::max(most, left_out[i] / (core[i] + few));
  }
  return most;
}

std::optional<Background> learn_background(const Survey::State& survey, const Colours& frame) {
  Aligned view = aligned(survey, frame, PatchMatcher::kClear);
  std::vector<Sample>& samples = view.samples;
  if (4 * samples.size() < survey.samples.size()) {
    view = aligned(survey, frame, PatchMatcher::kCrowded);
  }
  if (samples.size() < kMinSamples) return {};
  equalise_light(samples);
  Options options = survey.options;
  options.describe = false;
  Mask unseen = paint_out_people(view);
  Background background(typical_colours(samples));
  background.unseen = std::move(unseen);
  Colours colours = frame;
  Comparison comparison;
  const auto mask_of = [&](const Sample& sample) {
    unpack(sample, colours);
    comparison.compare(colours, background, {}, options);
    return find_foreground({comparison.change, comparison.evidence}, {}, options).mask;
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
