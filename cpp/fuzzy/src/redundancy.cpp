#include "limbwise/fuzzy/redundancy.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "fuzzy/src/distances.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kLandmarks = 64, kMostCopies = 128, kShells = 4;
/// A few distinct rows, many times over, are the levels of an experiment, and count as this many.
constexpr double kFewest = 32;

struct Spread {
  double spacing;        // of as many independent samples
  Eigen::VectorXf axis;  // a unit vector along which the samples lie far apart
};

/// Farthest-point sampling does not see copies. The radius within which its first k landmarks
/// cover the samples shrinks as a power of k, which is carried on to the number of samples.
Spread spread_of(const Eigen::MatrixXf& inputs) {
  const Index count = inputs.rows();
  Eigen::ArrayXf nearest = Eigen::ArrayXf::Constant(count, INFINITY), distances(count);
  Spread spread{1e-6, Eigen::VectorXf::Unit(inputs.cols(), 0)};
  std::vector<double> radii{0};
  for (Index k = 1, landmark = 0; k <= kLandmarks; ++k) {
    runtime::checkpoint();
    squared_distances(inputs, inputs.row(landmark), distances);
    nearest = nearest.min(distances);
    const float furthest = nearest.maxCoeff();
    if (furthest < 1e-12f) break;
    const Index next = std::find(nearest.begin(), nearest.end(), furthest) - nearest.begin();
    if (k == 2) spread.axis = (inputs.row(next) - inputs.row(landmark)).normalized();
    landmark = next;
    radii.push_back(std::sqrt(furthest));
    if (k % 16 != 0 || 2 * k > count) continue;
    const double power = std::log(radii[k / 4] / radii[k]) / std::log(4);
    spread.spacing = std::max(spread.spacing, radii[k] * std::pow(1.0 * k / count, power));
  }
  return spread;
}

/// (shell, sample): how many neighbours lie in it, and half their targets' squared differences.
/// The shells end at 1/16, 1/4, 1/2 and the whole of the spacing.
struct Shells {
  Eigen::ArrayXXd counts, variances;
};

Shells shells_of(const Samples& samples, Index window) {
  const Index count = samples.count();
  Eigen::MatrixXf inputs = samples.inputs.cast<float>();
  const auto [spacing, axis] = spread_of(inputs);
  const Eigen::VectorXf places = inputs.lazyProduct(axis);
  std::vector<std::pair<float, Index>> sorted(count);
  for (Index n = 0; n < count; ++n) sorted[n] = {places[n], n};
  std::ranges::stable_sort(sorted, {}, &std::pair<float, Index>::first);
  std::vector<Index> order(count);
  for (Index n = 0; n < count; ++n) order[n] = sorted[n].second;
  inputs = inputs(order, Eigen::all).eval();

  Shells shells{Eigen::ArrayXXd::Zero(kShells, count), Eigen::ArrayXXd::Zero(kShells, count)};
  const float radius = spacing, reach = radius * radius;
  Eigen::ArrayXf distances(window);
  runtime::PeriodicCheckpoint checkpoints(256);
  for (Index first = 0, end = 0; first < count; ++first) {
    checkpoints.step();
    const Index a = order[first], last = std::min(count, first + 1 + window);
    while (end < last && sorted[end].first <= sorted[first].first + radius) ++end;
    const Index near = end - first - 1;
    if (near < 1) continue;
    squared_distances(inputs.middleRows(first + 1, near), inputs.row(first), distances.head(near));
    for (Index k = 0, found = 0; k < near && found < kMostCopies; ++k) {
      while (k % 16 == 0 && k + 16 < near && distances.segment<16>(k).minCoeff() >= reach) k += 16;
      const float distance = distances[k];
      if (distance >= reach) continue;
      const Index b = order[first + 1 + k];
      const int shell = (256 * distance > reach) + (16 * distance > reach) + (4 * distance > reach);
      const double variance = (samples.targets.row(a) - samples.targets.row(b)).squaredNorm() / 2;
      for (const Index n : {a, b})
        ++shells.counts(shell, n), shells.variances(shell, n) += variance;
      ++found;
    }
  }
  return shells;
}

}  // namespace

Vector independence(const Samples& samples, double noise, Index window) {
  const Index count = samples.count();
  if (count <= kFewest) return Vector::Ones(count);
  Shells shells = shells_of(samples, window);
  // Along a path, the outermost shell holds twice what the inner two do. Far more is a dense
  // region of distinct rows.
  const double crowd = std::min(4 + count / 40.0, 64.0);
  for (Index n = 0; n < count; ++n) {
    if (shells.counts(3, n) <= crowd + 4 * shells.counts.col(n).head(2).sum()) continue;
    shells.counts.col(n).tail(2).setZero();
    shells.variances.col(n).tail(2).setZero();
  }
  // A crowd of copies has one vote on the correlation, however many pairs it holds.
  const Vector votes = (1 + shells.counts.colwise().sum()).square().inverse();
  Vector copies = Vector::Ones(count);
  for (Index shell = 0; shell < kShells; ++shell) {
    const double found = shells.variances.row(shell).matrix().dot(votes);
    const double expected = noise * shells.counts.row(shell).matrix().dot(votes);
    if (found < expected)
      copies += (1 - found / expected) * shells.counts.row(shell).matrix().transpose();
  }
  Vector weights = copies.cwiseInverse();
  const double total = weights.sum();
  if (total < kFewest)
    weights.array() += (1 - weights.array()) * (kFewest - total) / (count - total);
  return weights;
}

Samples distinct(const Samples& samples, Index count) {
  const Eigen::MatrixXf inputs = samples.inputs.cast<float>();
  Eigen::ArrayXf distances(inputs.rows());
  Eigen::ArrayX<bool> covered = Eigen::ArrayX<bool>::Zero(inputs.rows());
  std::vector<Index> kept;
  for (Index n = 0; n < inputs.rows() && std::ssize(kept) < count; ++n) {
    if (covered[n]) continue;
    runtime::checkpoint();
    kept.push_back(n);
    const Index rank = first_distinct_rank(samples, n);
    if (rank < 2) continue;
    squared_distances(inputs, inputs.row(n), distances);
    covered = covered || distances < std::max(ranked(distances, rank), 1e-12f);
  }
  // A copy that the weights missed would pass for proof that there is no noise.
  const Eigen::MatrixXf chosen = inputs(kept, Eigen::all);
  Eigen::ArrayXf gaps = Eigen::ArrayXf::Constant(chosen.rows(), INFINITY);
  for (Index n = 1; n < chosen.rows(); ++n) {
    squared_distances(chosen.topRows(n), chosen.row(n), distances.head(n));
    gaps[n] = distances.head(n).minCoeff();
  }
  const float least = ranked(gaps, gaps.size() / 2) / 16;
  std::vector<Index> apart;
  for (Index n = 0; n < gaps.size(); ++n) {
    if (gaps[n] >= least) apart.push_back(kept[n]);
  }
  return {samples.inputs(apart, Eigen::all), samples.targets(apart, Eigen::all)};
}

Index first_distinct_rank(const Samples& samples, Index sample) {
  return std::min<Index>(std::lround(1.4 / samples.weights[sample]), samples.count() - 1);
}

Samples thinned(const Samples& samples, Index count) {
  if (samples.count() <= count) return samples;
  const Eigen::ArrayXd weights = samples.weights;
  double factor = count / weights.sum();
  for (int round = 0; round < 20; ++round) factor *= count / (factor * weights).min(1.0).sum();
  const Eigen::ArrayXd chances = (factor * weights).min(1.0);
  std::vector<Index> kept;
  double owed = 0.5;
  for (Index n = 0; n < samples.count(); ++n) {
    if ((owed += chances[n]) >= 1) kept.push_back(n), --owed;
  }
  const Vector shared = (1 + chances * (weights.inverse() - 1)).inverse();
  return {samples.inputs(kept, Eigen::all), samples.targets(kept, Eigen::all), shared(kept)};
}

}  // namespace limbwise::fuzzy
