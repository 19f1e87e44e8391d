#include "segmentation/src/denoise.hpp"

#include "segmentation/src/denoise_kernel.hpp"

namespace limbwise::segment {
namespace {

constexpr int kSplitRounds = 4;
/// In squared log-levels: a lone block changes phase only if it differs about twofold.
constexpr float kLengthWeight = 0.125f;
/// The mean absolute second difference of Gaussian noise, in standard deviations: sqrt(12 / pi).
constexpr float kRoughnessOfNoise = 1.954f;
constexpr float kRoundingNoise = 0.5f;
/// The largest step that is taken for noise, in its standard deviations: 3.5 times that of a step.
constexpr float kNoiseSteps = 5;

}  // namespace

Mask chan_vese(const Plane<float>& levels, float length_weight) {
  const int width = levels.width(), height = levels.height();
  Mask phases(width, height);
  float means[2] = {levels[0][0], levels[0][0]};
  for (int y = 0; y < height; ++y) {
    const auto [low, high] = std::minmax_element(levels[y], levels[y] + width);
    means[0] = std::min(means[0], *low), means[1] = std::max(means[1], *high);
  }
  for (int round = 0; round < kSplitRounds; ++round) {
    const Mask before = phases;
    const float weight = round == 0 ? 0 : length_weight;
    const float middle = (means[0] + means[1]) / 2, gap = means[1] - means[0];
    float sum = 0, high_sum = 0;
    int high_count = 0;
    for (int y = 0; y < height; ++y) {
      const std::uint8_t *above = before[y - 1], *row = before[y], *below = before[y + 1];
      const float* level = levels[y];
      std::uint8_t* phase = phases[y];
      for (int x = 0; x < width; ++x) {
        const int high_neighbours = row[x - 1] + row[x + 1] + above[x] + below[x];
        phase[x] = gap * (level[x] - middle) + weight * (high_neighbours - 2) > 0;
        sum += level[x], high_sum += phase[x] * level[x], high_count += phase[x];
      }
      phases.pad(y);
    }
    if (high_count == 0 || high_count == width * height) break;
    means[0] = (sum - high_sum) / (width * height - high_count), means[1] = high_sum / high_count;
  }
  return phases;
}

NoiseLevels measure_noise(const Plane<float>& change) {
  const int width = change.width(), height = change.height();
  const int columns = (width + kBlock - 1) / kBlock, rows = (height + kBlock - 1) / kBlock;
  Plane<float> levels(columns, rows);
  NoiseLevels noise{levels, levels, 0};
  for (int row = 0; row < rows; ++row) {
    const int top = row * kBlock, bottom = std::min(top + kBlock, height);
    const float* lines[kBlock + 2];
    for (int i = 0; i < kBlock + 2; ++i) lines[i] = change[top + i - 1];
    LIMBWISE_DISPATCH(measure_blocks)
    (lines, bottom - top, width, levels[row], noise.along_x[row], noise.along_y[row]);
    // On a log scale, faint foreground is nearer to strong foreground than to noise.
    for (int x = 0; x < columns; ++x) levels[row][x] = std::log(1 + levels[row][x]);
  }
  const Mask foreground = chan_vese(levels, kLengthWeight);
  for (Plane<float>* axis : {&noise.along_x, &noise.along_y}) {
    float sum = 0;
    int count = 0;
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) {
        (*axis)[y][x] /= kRoughnessOfNoise;
        sum += (*axis)[y][x] * !foreground[y][x], count += !foreground[y][x];
      }
    }
    const float typical = sum / std::max(count, 1);
    noise.typical += typical / 2;
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) (*axis)[y][x] = foreground[y][x] ? typical : (*axis)[y][x];
    }
  }
  return noise;
}

void denoise_row(const Colours& change, const NoiseLevels& noise, int y, Colours& clean) {
  thread_local std::vector<float> limits;
  const int columns = noise.along_x.width(), padded = columns * kBlock;
  limits.resize(2 * padded);
  float* to = limits.data();
  for (const float* levels : {noise.along_x[y / kBlock], noise.along_y[y / kBlock]}) {
    for (int i = 0; i < columns; ++i) {
      to = std::fill_n(to, kBlock, levels[i] > kRoundingNoise ? kNoiseSteps * levels[i] : 0);
    }
  }
  for (int c = 0; c < 3; ++c) {
    LIMBWISE_DISPATCH(smooth_row)
    (change[c][y - 1], change[c][y], change[c][y + 1], limits.data(), &limits[padded],
     change.width(), clean[c][y]);
    clean[c].pad(y);
  }
}

}  // namespace limbwise::segment
