#include "segmentation/src/colour_kernel.hpp"

#include "support/src/runtime/lanes.hpp"

namespace limbwise::segment::LIMBWISE_LEVEL {
namespace {

using runtime::maximum;
using runtime::minimum;
using Byte = std::uint8_t;

template <int Channels>
void convert(const float* values, int count, float scale, float* __restrict luma,
             float* __restrict blue, float* __restrict red) {
  constexpr int kNext = Channels / 3;
  for (long x = 0; x < count; ++x) {
    const float* pixel = values + x * Channels;
    const Colour colour = colour_of(pixel[0], pixel[kNext], pixel[2 * kNext]);
    luma[x] = scale * colour.luma, blue[x] = scale * colour.blue, red[x] = scale * colour.red;
  }
}

/// `Factor` is `factor` where the compiler should know it, and 0 otherwise.
template <int Factor>
void add_across(const float* from, int factor, int count, float* __restrict to) {
  if (Factor > 0) factor = Factor;
  for (long x = 0; x < count; ++x) {
    float sum = from[x * factor];
    for (int i = 1; i < factor; ++i) sum += from[x * factor + i];
    to[x] = sum;
  }
}

Byte apart(Byte a, Byte b) { return maximum(a, b) - minimum(a, b); }

void add_closeness(const Byte* const* a, const Byte* const* b, int width, Byte reach,
                   std::uint16_t* __restrict a_score, std::uint16_t* __restrict b_score) {
  const Byte *a0 = a[0], *a1 = a[1], *a2 = a[2], *b0 = b[0], *b1 = b[1], *b2 = b[2];
  for (int x = 0; x < width; ++x) {
    const Byte distance =
        maximum(apart(a0[x], b0[x]), maximum(apart(a1[x], b1[x]), apart(a2[x], b2[x])));
    const Byte closeness = reach - minimum(distance, reach);
    a_score[x] += closeness, b_score[x] += closeness;
  }
}

}  // namespace

void shrink_row(const FrameRows& frame, float* __restrict scratch, float* luma, float* blue,
                float* red) {
  const auto [pixels, width, rows, channels, factor] = frame;
  const int count = (width + factor - 1) / factor, padded = count * factor;
  const long length = long{width} * channels;
  for (long i = 0; i < length; ++i) scratch[i] = pixels[i];
  for (int row = 1; row < rows; ++row) {
    for (long i = 0; i < length; ++i) scratch[i] += pixels[row * length + i];
  }
  for (long i = length; i < long{padded} * channels; ++i) scratch[i] = scratch[i - channels];
  const auto to_colours = channels == 3 ? convert<3> : convert<1>;
  if (factor == 1) return to_colours(scratch, width, 1, luma, blue, red);
  float* wide = scratch + long{padded} * channels;
  to_colours(scratch, padded, 1.f / (rows * factor), wide, wide + padded, wide + 2 * padded);
  const auto add = factor == 2 ? add_across<2> : factor == 3 ? add_across<3> : add_across<0>;
  add(wide, factor, count, luma);
  add(wide + padded, factor, count, blue);
  add(wide + 2 * padded, factor, count, red);
}

void most_typical(const SampleRows& samples, Byte reach, std::uint16_t* __restrict scores,
                  Byte* __restrict best) {
  const auto [rows, count, width] = samples;
  for (int i = 0; i < count * width; ++i) scores[i] = 0;
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < a; ++b) {
      add_closeness(rows + 3 * a, rows + 3 * b, width, reach, scores + a * width,
                    scores + b * width);
    }
  }
  for (int x = 0; x < width; ++x) best[x] = 0;
  for (int a = 1; a < count; ++a) {
    for (int x = 0; x < width; ++x) {
      best[x] = scores[a * width + x] > scores[x] ? a : best[x];
      scores[x] = maximum(scores[x], scores[a * width + x]);
    }
  }
}

}  // namespace limbwise::segment::LIMBWISE_LEVEL
