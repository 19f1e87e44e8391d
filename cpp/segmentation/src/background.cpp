#include "segmentation/src/background.hpp"

#include "segmentation/src/denoise.hpp"
#include "segmentation/src/evidence_kernel.hpp"
#include "segmentation/src/lighting.hpp"

namespace limbwise::segment {
namespace {

constexpr int kMemory = 100;  // Frames: a few seconds, the pace of daylight and of clouds.
/// Standard deviations held against a shadow, for each factor of e by which it dims. At the default
/// threshold, flat shade passes down to 60% of the light. In grey video there is no colour to give
/// dark clothes away, so shade is believed less.
constexpr float kShadowPenalty = 6, kGreyShadowPenalty = 9;
/// Pixels by which an edge may shift: from compression alone, and between whole shifts of a camera.
constexpr float kEdgeJitter = 0.15f, kUnsteadyEdgeJitter = 0.6f;
constexpr float kNoShadows = 1e6f;

ColourRows<float> rows_to_write(Colours& colours, int y) {
  return {colours[0][y], colours[1][y], colours[2][y]};
}
ColourRows<const float> rows_of(const Colours& colours, int y) {
  return {colours[0][y], colours[1][y], colours[2][y]};
}

bool is_grey(const Colours& frame) {
  constexpr int kStep = 7;
  for (int y = 0; y < frame.height(); y += kStep) {
    for (int x = 0; x < frame.width(); x += kStep) {
      if (std::abs(frame[1][y][x]) + std::abs(frame[2][y][x]) > 3) return false;
    }
  }
  return true;
}

}  // namespace

Background::Background(const Colours& picture)
    : colours(picture),
      luma_variance(picture.width(), picture.height()),
      chroma_variance(luma_variance),
      former(picture.width(), picture.height(), NAN) {}

void Comparison::subtract(const Colours& frame, const Colours& background, const Mask& hidden) {
  const int width = frame.width(), height = frame.height();
  if (evidence.empty()) {
    expected = change = raw_change = Colours(width, height);
    evidence = Plane<float>(width, height);
  }
  const Lighting lighting(frame, background, hidden);
  for_rows(width, height, [&](int y) {
    // The light is used up at once, so it borrows a row that is written later.
    lighting.along_row(y, change[0][y], change[1][y], change[2][y]);
    LIMBWISE_DISPATCH(subtract)
    (rows_of(frame, y), rows_of(background, y), rows_of(change, y), width,
     rows_to_write(expected, y), rows_to_write(raw_change, y));
    for (int c = 0; c < 3; ++c) expected[c].pad(y), raw_change[c].pad(y);
  });
}

void Comparison::compare(const Colours& frame, Background& background, const Mask& hidden,
                         const Options& options) {
  const int width = frame.width(), height = frame.height();
  subtract(frame, background.colours, hidden);
  const NoiseLevels noise = measure_noise(raw_change[0]);
  if (options.denoise) {
    for_rows(width, height, [&](int y) { denoise_row(raw_change, noise, y, change); });
  } else {
    change = raw_change;
  }
  if (background.frames == 0) {  // Until time tells, the noise is what shows across the picture.
    const float variance = noise.typical * noise.typical * (options.denoise ? 0.5f : 1);
    background.luma_variance.fill(variance);
    background.chroma_variance.fill(variance / 2);
  }
  const float penalty = !options.shadows ? kNoShadows
                        : is_grey(frame) ? kGreyShadowPenalty
                                         : kShadowPenalty;
  for_rows(width, height, [&](int y) {
    LIMBWISE_DISPATCH(foreground_log_odds)
    ({rows_of(expected, y), rows_of(change, y), rows_of(change, y - 1), rows_of(change, y + 1),
      expected[0][y - 1], expected[0][y + 1], background.luma_variance[y],
      background.chroma_variance[y], width, static_cast<float>(options.threshold),
      unsteady ? kUnsteadyEdgeJitter : kEdgeJitter, penalty},
     evidence[y]);
  });
}

void Comparison::update(Background& background, const Mask& hidden, const Mask& still) const {
  background.frames = std::min(background.frames, kMemory - 1) + 1;
  for_rows(hidden.width(), hidden.height(), [&](int y) {
    LIMBWISE_DISPATCH(update_background)
    ({rows_to_write(background.colours, y), background.luma_variance[y],
      background.chroma_variance[y], rows_of(expected, y), rows_of(change, y), hidden[y], still[y],
      hidden.width(), 1.f / (background.frames + 1)});
    for (auto& plane : background.colours) plane.pad(y);
  });
}

void Comparison::replace(Background& background, int x, int y) const {
  const float gain = (expected[0][y][x] + 1) / (background.colours[0][y][x] + 1);
  background.former[y][x] = background.colours[0][y][x];
  for (int c = 0; c < 3; ++c) background.colours[c][y][x] += raw_change[c][y][x] / gain;
  background.colours[0][y][x] = std::max(background.colours[0][y][x], 0.f);
}

}  // namespace limbwise::segment
