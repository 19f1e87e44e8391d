#include "limbwise/gesture/random_kernels.hpp"

#include "gestures/src/sliding_kernel.hpp"

namespace limbwise::gesture {

void halve(nn::Rows<const float> image, std::span<const int> columns, nn::Rows<float> halved) {
  const auto skips = [](int column, int next) { return next != column + 1; };
  const bool is_run = std::ranges::adjacent_find(columns, skips) == columns.end();
  const auto run_in = [&](const float* row) {
    return Eigen::ArrayXf::Map(row + columns[0], columns.size());
  };
  for (int row = 0; row < KernelClassifier::kRows; ++row) {
    const float *early = image[2 * row], *late = image[2 * row + 1];
    float* mean = halved[row];
    if (is_run) {
      Eigen::ArrayXf::Map(mean, columns.size()) = 0.5f * (run_in(early) + run_in(late));
    } else {
      for (int column : columns) *mean++ = 0.5f * (early[column] + late[column]);
    }
  }
}

void KernelClassifier::respond(nn::Rows<const float> own, float* responses) const {
  // The first and last row are repeated, so that every row has two neighbours.
  alignas(64) float padded[kRows + 2][kChannels];
  channels.dense.apply(own, kRows, {padded[1], kChannels});
  std::ranges::copy(padded[1], padded[0]);
  std::ranges::copy(padded[kRows], padded[kRows + 1]);
  static_assert(kRows == Sliding::kRows && kChannels == Sliding::kChannels &&
                kKernels == Sliding::kKernels);
  const auto kernel = LIMBWISE_DISPATCH(slide);
  kernel({padded[0], sources.data(), weights.data(), bias.data()}, responses);
}

void KernelClassifier::pool(nn::Rows<const float> own, float* features) const {
  alignas(64) float responses[kRows][kKernels];
  respond(own, responses[0]);
  using Values = Eigen::Array<float, 16, 1>;
  for (int k = 0; k < kKernels; k += Values::SizeAtCompileTime) {
    Values peak = Values::Map(&responses[0][k]), sum = peak.max(0.f);
    for (int row = 1; row < kRows; ++row) {
      const auto values = Values::Map(&responses[row][k]);
      sum += values.max(0.f);
      peak = peak.max(values);
    }
    Values::Map(features + k) = sum * (1.f / kRows);
    Values::Map(features + kKernels + k) = peak;
  }
}

void KernelClassifier::add_scores(nn::Rows<const float> image, float weight,
                                  std::span<float> sums) const {
  thread_local nn::AlignedFloats own, found;
  const int count = static_cast<int>(columns.size());
  own.resize(kRows * columns.size());
  found.resize(sums.size() + nn::Dense::kGroup);
  halve(image, columns, {own.data(), count});
  alignas(64) float features[kFeatures];
  pool({own.data(), count}, features);
  scores.dense.apply({features, 0}, 1, {found.data(), 0});
  for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += weight * found[c];
}

}  // namespace limbwise::gesture
