#include "gestures/src/kernel_learning.hpp"

#include <numeric>

#include "gestures/src/products_kernel.hpp"
#include "gestures/src/ridge.hpp"
#include "gestures/src/sliding_kernel.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "limbwise/runtime/threads.hpp"

namespace limbwise::gesture {
namespace {

constexpr int kRows = KernelClassifier::kRows, kChannels = KernelClassifier::kChannels;
constexpr int kKernels = KernelClassifier::kKernels;

// Discriminant channels find what sets look-alike gestures apart, in one view each. Those that mix
// a few columns at random keep more of movements that differ from take to take.
constexpr View kDiscriminantViews[] = {
    {kBones, kDistances}, {kDistances, kOffsets}, {kOffsets, kSlowVelocities}, {kTravel}};
constexpr int kRandomMembers = 2, kColumnsInChannel = 3;
constexpr int kMaxColumns = 192;        // of a view
constexpr int kScalingSamples = 48;     // They set the level and spread of channels and kernels.
constexpr int kFewColumns = 40;         // A kind with fewer is drawn less often.
constexpr float kChannelShrinkage = 1;  // relative to the mean variance within classes
constexpr float kSpreadInChannels = 0.35f;  // The share of directions that no class mean shows.
constexpr float kScoreRidge = 20, kLeastScoreShrinkage = 2e-3f;  // The first counts in samples.

using RowVector = Eigen::RowVectorXf;

/// Nearly normal.
float bell(nn::Random& random) { return random.within(1) + random.within(1) + random.within(1); }

Linear linear(const RowMatrix& weights, const RowVector& bias) {
  return {{weights.data(), weights.data() + weights.size()}, {bias.begin(), bias.end()}};
}

RowVector mean_row(const RowMatrix& values) {
  RowVector sum = RowVector::Zero(values.cols());
  for (const auto row : values.rowwise()) sum += row;
  return sum / values.rows();
}

RowVector spread_around(const RowVector& mean, const RowMatrix& values) {
  RowVector sum = RowVector::Zero(values.cols());
  for (const auto row : values.rowwise()) sum += (row - mean).cwiseAbs2();
  return (sum / values.rows()).cwiseSqrt();
}

/// Each class's mean, for samples of `rows` rows each.
RowMatrix class_means(const RowMatrix& samples, int rows, int classes) {
  const Eigen::Index count = samples.rows() / rows;
  RowMatrix means = RowMatrix::Zero(classes * rows, samples.cols());
  for (Eigen::Index i = 0; i < count; ++i) {
    const float share = 1.f / ((count - 1 - i % classes) / classes + 1);
    means.middleRows(i % classes * rows, rows) += share * samples.middleRows(i * rows, rows);
  }
  return means;
}

void draw(const Rig& rig, const Standardiser& standardiser, const Poses& poses, RowMatrix& image) {
  image.resize(kSteps, View{}.columns(rig));
  standardiser.draw(rig, poses, {}, {image.data(), static_cast<int>(image.cols())});
}

/// What a few samples tell of each column of the image.
struct Survey {
  /// Gestures are told apart by the joints that move; the others mostly show habit and jitter.
  Eigen::ArrayXf weights;
  /// Of being drawn for a channel: the weight times the Fisher ratio, shared out among its kind.
  Eigen::ArrayXf chances;

  Survey(const Rig& rig, const Standardiser& standardiser, std::span<const Poses> samples,
         int classes) {
    constexpr int kParts = 6;
    const int columns = View{}.columns(rig), count = static_cast<int>(samples.size());
    Eigen::ArrayXf motion = Eigen::ArrayXf::Zero(columns);
    RowMatrix image, parts(count * kParts, columns);
    for (int i = 0; i < count; ++i) {
      runtime::checkpoint();
      draw(rig, standardiser, samples[i], image);
      auto own = parts.middleRows(i * kParts, kParts);
      own.setZero();
      for (int t = 0; t < kSteps; ++t) own.row(t * kParts / kSteps) += image.row(t);
      const RowVector mean = mean_row(own);
      for (auto part : own.rowwise()) motion += (part - mean).array().square().transpose();
    }
    const RowMatrix means = class_means(parts, kParts, classes);
    const auto spread = [](const RowMatrix& values) -> Eigen::ArrayXf {
      const RowMatrix around_mean = class_means(values, kParts, 1);
      return values.array().square().colwise().mean() -
             around_mean.array().square().colwise().mean();
    };
    const Eigen::ArrayXf between = spread(means).max(0.f);
    chances = between / ((spread(parts) - between).max(0.f) + 0.1f * between.mean() + 1e-6f);

    const Eigen::ArrayXf units = Eigen::ArrayXf::Map(standardiser.scales.data(), columns).inverse();
    weights = motion * units.square() + 1e-8f;
    for (int kind = 0; kind < kFeatureKinds; ++kind) {
      const View view{kind, kind + 1};
      const int first = view.first_column(rig), width = view.columns(rig);
      if (width == 0) continue;
      auto own = weights.segment(first, width);
      if (kind != kDistances && kind != kSpeeds && kind != kTravel) {
        auto by_axis = own.reshaped(width / rig.axes, rig.axes);
        by_axis.colwise() = by_axis.rowwise().mean().eval();
      }
      own = own.sqrt() * units.segment(first, width);
      if (kind == kTravel) own.setOnes();
      own /= std::sqrt(own.square().mean());
      chances.segment(first, width) *= own / (width + kFewColumns);
    }
  }
};

/// All of the view's, or else those that count most.
std::vector<int> columns_in(View view, const Rig& rig, const Survey& survey) {
  std::vector<int> columns(view.columns(rig));
  std::iota(columns.begin(), columns.end(), view.first_column(rig));
  if (columns.size() <= kMaxColumns) return columns;
  std::ranges::stable_sort(columns, {}, [&](int column) { return -survey.weights[column]; });
  columns.resize(kMaxColumns);
  std::ranges::sort(columns);
  return columns;
}

std::vector<int> random_columns(const Survey& survey, nn::Random& random) {
  std::vector<float> sums(survey.chances.size());
  std::partial_sum(survey.chances.begin(), survey.chances.end(), sums.begin());
  std::vector<int> columns(kChannels * kColumnsInChannel);
  for (int& column : columns) {
    const auto found = std::ranges::lower_bound(sums, random.uniform() * sums.back());
    column = static_cast<int>(found - sums.begin());
  }
  return columns;
}

RowMatrix random_channels(Eigen::Index columns, nn::Random& random) {
  RowMatrix channels = RowMatrix::Zero(kChannels, columns);
  for (int i = 0; i < kChannels * kColumnsInChannel; ++i) channels(i % kChannels, i) = bell(random);
  return channels;
}

/// Linear discriminants of single rows: random contrasts of the classes' mean rows, divided by the
/// covariance within classes.
RowMatrix discriminant_channels(RowMatrix rows, const RowVector& weights, int classes,
                                nn::Random& random) {
  for (auto row : rows.rowwise()) row = row.cwiseProduct(weights);
  RowMatrix means = class_means(rows, kRows, classes);
  for (Eigen::Index i = 0; i < rows.rows(); ++i) rows.row(i) -= means.row(i % means.rows());
  means.rowwise() -= mean_row(means);
  RowMatrix contrasts = RowMatrix::Zero(kChannels, rows.cols()), spreads = contrasts;
  for (int c = 0; c < kChannels; ++c) {
    for (const auto mean : means.rowwise()) contrasts.row(c) += bell(random) * mean;
    spreads.row(c) = rows.row(random.below(rows.rows()));
  }
  contrasts += kSpreadInChannels * contrasts.norm() / (spreads.norm() + 1e-6f) * spreads;
  return solve_ridge(rows, kChannelShrinkage, contrasts) * weights.asDiagonal();
}

/// A few of the samples, spread over all.
std::vector<nn::Rows<const float>> some_of(const RowMatrix& rows) {
  const Eigen::Index samples = rows.rows() / kRows;
  const Eigen::Index count = std::min<Eigen::Index>(kScalingSamples, samples);
  std::vector<nn::Rows<const float>> some;
  for (Eigen::Index i = 0; i < count; ++i)
    some.push_back({&rows(i * samples / count * kRows, 0), static_cast<int>(rows.cols())});
  return some;
}

/// The factors that give each column a spread of 1.
RowVector scales_of(const RowMatrix& outputs) {
  return (spread_around(mean_row(outputs), outputs).array() + 1e-4f).inverse();
}

/// The layer whose outputs have these directions, a mean of 0 and a spread of 1.
Linear standardised(RowMatrix weights, std::span<const nn::Rows<const float>> samples) {
  weights /= weights.norm() + 1e-12f;
  const Linear unscaled = linear(weights, RowVector::Zero(kChannels));
  RowMatrix outputs(samples.size() * kRows, kChannels);
  for (std::size_t i = 0; i < samples.size(); ++i)
    unscaled.dense.apply(samples[i], kRows, {&outputs(i * kRows, 0), kChannels});
  const RowVector scales = scales_of(outputs);
  return linear(scales.asDiagonal() * weights, -mean_row(outputs).cwiseProduct(scales));
}

/// Each kernel's responses have a spread of 1, around a level of its own.
void draw_kernels(KernelClassifier& member, std::span<const nn::Rows<const float>> samples,
                  nn::Random& random) {
  member.sources.resize(Sliding::kGroups * Sliding::kChannelsInGroup);
  member.weights.resize(kKernels * Sliding::kTaps);
  member.bias.assign(kKernels, 0);
  for (int& source : member.sources) source = random.below(kChannels);
  for (float& weight : member.weights) weight = bell(random);
  RowMatrix outputs(samples.size() * kRows, kKernels);
  for (std::size_t i = 0; i < samples.size(); ++i)
    member.respond(samples[i], &outputs(i * kRows, 0));
  const RowVector mean = mean_row(outputs), scales = scales_of(outputs);
  constexpr int kSize = Sliding::kKernelsInGroup;
  for (int k = 0; k < kKernels; ++k) {
    member.bias[k] = random.within(1) - mean[k] * scales[k];
    for (int tap = 0; tap < Sliding::kTaps; ++tap)
      member.weights[(k / kSize * Sliding::kTaps + tap) * kSize + k % kSize] *= scales[k];
  }
}

/// Ridge regression from the pooled responses to 1 for a sample's class and 0 for the others.
void fit_scores(KernelClassifier& member, const RowMatrix& rows, int classes) {
  RowMatrix features(rows.rows() / kRows, KernelClassifier::kFeatures);
  runtime::PeriodicCheckpoint checkpoint(256);
  for (Eigen::Index i = 0; i < features.rows(); ++i, checkpoint.step())
    member.pool({&rows(i * kRows, 0), static_cast<int>(rows.cols())}, &features(i, 0));
  const RowVector mean = mean_row(features);
  const RowVector scale = (spread_around(mean, features).array() + 0.02f).inverse();
  for (auto row : features.rowwise()) row = (row - mean).cwiseProduct(scale);
  const float shrinkage = std::max(kScoreRidge / features.rows(), kLeastScoreShrinkage);
  RowMatrix outputs = RowMatrix::Zero(classes, features.rows());
  for (Eigen::Index i = 0; i < features.rows(); ++i) outputs(i % classes, i) = 1;
  const RowMatrix weights = fit_ridge(features, shrinkage, outputs) * scale.asDiagonal();
  member.scores = linear(weights, 1.f / classes - mean.lazyProduct(weights.transpose()).array());
}

}  // namespace

std::vector<KernelClassifier> learn_kernels(const Rig& rig, const Standardiser& standardiser,
                                            std::span<const Poses> samples, int classes,
                                            std::uint64_t seed) {
  const std::size_t surveyed = std::min<std::size_t>(samples.size(), 64 + 8 * classes);
  const Survey survey(rig, standardiser, samples.first(surveyed), classes);
  nn::Random random(seed);
  std::vector<KernelClassifier> members;
  for (View view : kDiscriminantViews) {
    // One joint alone has no bones.
    if (view.columns(rig) > 0) members.emplace_back().columns = columns_in(view, rig, survey);
  }
  const std::size_t discriminants = members.size();
  for (int m = 0; m < kRandomMembers; ++m)
    members.emplace_back().columns = random_columns(survey, random);

  std::vector<RowMatrix> rows;
  for (const KernelClassifier& member : members) {
    const std::size_t padded = (member.columns.size() + kBlock - 1) / kBlock * kBlock;
    rows.push_back(RowMatrix::Zero(samples.size() * kRows, padded));
  }
  runtime::parallel_ranges(samples.size(), 64, [&](std::size_t first, std::size_t end) {
    RowMatrix image;
    for (std::size_t i = first; i < end; ++i) {
      draw(rig, standardiser, samples[i], image);
      for (std::size_t m = 0; m < members.size(); ++m) {
        halve({image.data(), static_cast<int>(image.cols())}, members[m].columns,
              {&rows[m](i * kRows, 0), static_cast<int>(rows[m].cols())});
      }
    }
  });

  runtime::parallel_for(members.size(), [&](std::size_t m) {
    nn::Random own(seed, m + 1);
    RowVector weights = RowVector::Zero(rows[m].cols());
    for (std::size_t i = 0; i < members[m].columns.size(); ++i)
      weights[i] = survey.weights[members[m].columns[i]];
    const RowMatrix channels = m < discriminants
                                   ? discriminant_channels(rows[m], weights, classes, own)
                                   : random_channels(rows[m].cols(), own);
    const auto some = some_of(rows[m]);
    members[m].channels = standardised(channels.leftCols(members[m].columns.size()), some);
    draw_kernels(members[m], some, own);
    fit_scores(members[m], rows[m], classes);
  });
  return members;
}

}  // namespace limbwise::gesture
