// A classifier that is fitted in closed form: a few channels are mixed from the image's columns,
// random kernels slide along them, and ridge regression reads each kernel's mean and peak response
// (after ROCKET; Dempster et al. 2020).
#pragma once

#include "limbwise/gesture/features.hpp"

namespace limbwise::gesture {

using RowMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// A fully connected layer that keeps its weights for the model's file.
struct Linear {
  Linear() = default;
  /// `own_weights` has a row for each entry of `own_bias`.
  Linear(std::vector<float> own_weights, std::vector<float> own_bias)
      : weights(std::move(own_weights)), bias(std::move(own_bias)), dense(weights, bias) {}

  std::vector<float> weights, bias;
  nn::Dense dense;
};

struct KernelClassifier {
  /// It sees the image with each two rows averaged.
  static constexpr int kRows = kSteps / 2;
  static constexpr int kChannels = 32, kKernels = 256, kFeatures = 2 * kKernels;

  std::vector<int> columns;
  Linear channels;
  /// The kernels, in groups that each read a few channels; src/sliding_kernel.hpp has the order.
  std::vector<int> sources;
  std::vector<float> weights, bias;
  Linear scores;

  /// Each kernel's response at each row, from `kRows` rows of the classifier's own columns.
  void respond(nn::Rows<const float> own, float* responses) const;
  /// Writes `kFeatures` values: the means of the positive responses, then the peaks.
  void pool(nn::Rows<const float> own, float* features) const;
  /// Adds `weight` times each class's score: near 1 for the right class, and near 0 for others.
  void add_scores(nn::Rows<const float> image, float weight, std::span<float> sums) const;
};

/// Averages each two rows of an image of `kSteps` rows, and keeps the listed columns.
void halve(nn::Rows<const float> image, std::span<const int> columns, nn::Rows<float> halved);

}  // namespace limbwise::gesture
