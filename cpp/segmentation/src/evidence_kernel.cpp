#include "segmentation/src/evidence_kernel.hpp"

#include "segmentation/src/colour_kernel.hpp"
#include "support/src/runtime/lanes.hpp"

namespace limbwise::segment::LIMBWISE_LEVEL {
namespace {

using namespace runtime;

constexpr float kWhite = 255, kClipped = 250;
/// Keeps what tends to 0 in a noiseless video from sinking to slow, denormal numbers.
constexpr float kTiny = 1e-4f;

// The noise that is measured is raised by what a compressed video may show at any moment.
constexpr float kMinLumaNoise = 2.5f, kMinChromaNoise = 1.5f;  // Levels.
constexpr float kFlicker = 0.015f;                             // Of the brightness.
constexpr float kBleed = 0.3f;  // Of a step in chroma, which is stored at half the resolution.

// How far real shade departs from a plain factor, as shares of the change in luma or of texture.
constexpr float kShadeTint = 0.08f;   // What light remains has another colour.
constexpr float kClippedTint = 0.5f;  // A channel that was clipped does not dim with the rest.
constexpr float kPenumbra = 0.1f;     // Shade fades in over ten pixels or so.
constexpr float kTextureSlack = 0.2f;
constexpr float kBrighter = 3;  // People take light away far more often than they add it.

// Neighbouring pixels err together, so no single one may say much. A flat match could still be
// clothing, shaded or not; the background's own texture could not.
constexpr float kMaxFor = 3, kFlatAgainst = 1, kShadeAgainst = 0.5f, kTexturedAgainst = 2;

constexpr float kOutlier = 3, kStill = 4;  // Standard deviations.
constexpr float kBlack = 8;                // Added before dividing by a brightness.

/// Calls `task(x, zero)` across a row, where the type of `zero` says how many pixels to take.
template <class Task>
void across(int width, Task task) {
  int x = 0;
  for (; x + kFloatLanes <= width; x += kFloatLanes) task(x, Floats{});
  for (; x < width; ++x) task(x, 0.f);
}

float widened(const std::uint8_t* byte, float) { return *byte; }
Floats widened(const std::uint8_t* bytes, Floats) {
  Ints values;
  LIMBWISE_UNROLL for (int i = 0; i < kFloatLanes; ++i) values[i] = bytes[i];
  return __builtin_convertvector(values, Floats);
}

template <class Value>
Value squared(Value value) {
  return value * value;
}

template <class Value>
Value clamped(Value value, Value low, Value high) {
  return minimum(maximum(value, low), high);
}

/// From 0 to 1 as the strongest of red, green and blue nears white.
template <class Value>
Value clipping(Value luma, Value blue, Value red) {
  const Value more_blue = blue * (1 / kBlueScale), more_red = red * (1 / kRedScale);
  const Value more_green = (kBlueShare * more_blue + kRedShare * more_red) * (-1 / kGreenShare);
  const Value strongest = luma + maximum(maximum(more_blue, more_red), more_green);
  return clamped((strongest - 230) * (1.f / 15), Value{}, Value{} + 1);
}

}  // namespace

void subtract(ColourRows<const float> frame, ColourRows<const float> background,
              ColourRows<const float> light, int width, ColourRows<float> expected,
              ColourRows<float> change) {
  across(width, [&]<class Value>(int x, Value zero) {
    const auto at = [x](const float* row) { return load_as<Value>(row + x); };
    const Value gain = at(light.luma), seen = at(frame.luma);
    const Value lit = minimum(gain * at(background.luma), zero + kWhite);
    // What was clipped to white may be any amount brighter, and need not dim with the rest.
    const Value luma = at(background.luma) > kClipped
                           ? clamped(seen, lit, maximum(lit, at(background.luma)))
                           : lit;
    const Value blue = gain * at(background.blue) + luma * at(light.blue);
    const Value red = gain * at(background.red) + luma * at(light.red);
    store(change.luma + x, seen - luma);
    store(change.blue + x, at(frame.blue) - blue);
    store(change.red + x, at(frame.red) - red);
    store(expected.luma + x, luma);
    store(expected.blue + x, blue);
    store(expected.red + x, red);
  });
}

void foreground_log_odds(const EvidenceRows& given, float* evidence) {
  const EvidenceRows rows = given;
  across(rows.width, [&]<class Value>(int x, Value zero) {
    const auto at = [x](const float* row) { return load_as<Value>(row + x); };
    const Value luma = at(rows.expected.luma), change = at(rows.change.luma);
    const Value gradient_x = (at(rows.expected.luma + 1) - at(rows.expected.luma - 1)) / 2;
    const Value gradient_y = (at(rows.expected_below) - at(rows.expected_above)) / 2;
    const Value texture = squared(gradient_x) + squared(gradient_y);
    const Value noise = at(rows.luma_variance) + squared(kMinLumaNoise);
    const auto steps = [&](const float* above, const float* row, const float* below) {
      return squared(at(row + 1) - at(row - 1)) + squared(at(below) - at(above));
    };
    const Value chroma_steps =
        steps(rows.change_above.blue, rows.change.blue, rows.change_below.blue) +
        steps(rows.change_above.red, rows.change.red, rows.change_below.red);
    const Value chroma_noise =
        at(rows.chroma_variance) + squared(kMinChromaNoise) + squared(kBleed) * chroma_steps;

    // How far the pixel is from the background, in squared standard deviations.
    const Value luma_noise = noise + squared(kFlicker * luma) + squared(rows.edge_jitter) * texture;
    const Value blue = at(rows.change.blue), red = at(rows.change.red);
    const Value from_lit =
        squared(change) / luma_noise + (squared(blue) + squared(red)) / chroma_noise;

    // Shade scales colour and texture by one factor, 1 + dimming.
    const Value own_blue = at(rows.expected.blue), own_red = at(rows.expected.red);
    const Value dimming = maximum(change / (luma + kBlack), zero - 1);
    const Value tint = squared(blue - dimming * own_blue) + squared(red - dimming * own_red);
    const Value tint_slack = kShadeTint + kClippedTint * clipping(luma, own_blue, own_red);
    const Value new_texture =
        squared((at(rows.change.luma + 1) - at(rows.change.luma - 1)) / 2 - dimming * gradient_x) +
        squared((at(rows.change_below.luma) - at(rows.change_above.luma)) / 2 -
                dimming * gradient_y);
    // From 0 to 1: how surely the background's texture still shows. It halves the penalty of shade.
    const Value shaded_texture = squared(1 + dimming) * texture;
    const Value kept =
        maximum(shaded_texture - 4 * new_texture, zero) / (shaded_texture + 2 * noise);
    const Value log_factor = dimming / (1 + dimming / 2);  // Nearly log(1 + dimming).
    const Value penalty =
        maximum(-log_factor, kBrighter * log_factor) * rows.shadow_penalty * (1 - kept / 2);
    const Value from_shaded =
        squared(penalty) + tint / (chroma_noise + squared(tint_slack * change)) +
        new_texture / (noise + squared(kPenumbra * change) + squared(kTextureSlack) * texture);

    const auto log_odds = [&](Value distance, float most_against) {
      return maximum(square_root(distance) - rows.threshold,
                     -most_against - kTexturedAgainst * kept);
    };
    const Value lit = log_odds(from_lit, kFlatAgainst),
                shaded = log_odds(from_shaded, kShadeAgainst);
    store(evidence + x, minimum(minimum(lit, shaded), zero + kMaxFor));
  });
}

void update_background(const UpdateRows& given) {
  const UpdateRows rows = given;
  across(rows.width, [&]<class Value>(int x, Value zero) {
    const auto at = [x](const float* row) { return load_as<Value>(row + x); };
    const auto add = [&](float* row, Value step) { store(row + x, at(row) + step); };
    const Value rate = rows.rate * (1 - widened(rows.hidden + x, zero));
    const Value luma = at(rows.change.luma), blue = at(rows.change.blue), red = at(rows.change.red);
    const Value luma_variance = at(rows.luma_variance), chroma_variance = at(rows.chroma_variance);
    const Value luma_limit = squared(kOutlier) * (luma_variance + squared(kMinLumaNoise));
    const Value chroma_limit = squared(kOutlier) * (chroma_variance + squared(kMinChromaNoise));
    // A large change moves the background no more than one at the limit: it may be a shadow.
    const Value weight = square_root(luma_limit / maximum(luma_limit, squared(luma)));
    const Value unlit = (at(rows.background.luma) + kBlack) / (at(rows.expected.luma) + kBlack);
    const Value step = rate * weight * minimum(unlit, zero + 2);
    store(rows.background.luma + x, maximum(at(rows.background.luma) + step * luma, zero));
    add(rows.background.blue, step * (blue + kTiny));
    add(rows.background.red, step * (red + kTiny));
    // Noise comes and goes. A large change that stays must not make the pixel blind.
    const Value noise_rate = (1 - weight) * widened(rows.still + x, zero) > 0 ? zero : rate;
    const Value chroma = minimum(squared(blue) + squared(red), chroma_limit) / 2;
    add(rows.luma_variance, noise_rate * (squared(weight * weight * luma) + kTiny - luma_variance));
    add(rows.chroma_variance, noise_rate * (chroma + kTiny - chroma_variance));
  });
}

void count_still(const float* expected, const float* change, const float* variance, int width,
                 float* __restrict anchor, std::uint8_t* __restrict frames) {
  for (int x = 0; x < width; ++x) {
    const float now = expected[x] + change[x], then = anchor[x];
    const bool still =
        squared(now - then) < squared(kStill) * (variance[x] + squared(kMinLumaNoise));
    anchor[x] = still ? then : now;
    frames[x] = still * minimum(frames[x] + 1, 255);
  }
}

}  // namespace limbwise::segment::LIMBWISE_LEVEL
