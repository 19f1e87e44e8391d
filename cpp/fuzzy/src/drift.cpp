#include "limbwise/fuzzy/drift.hpp"

#include <algorithm>
#include <cmath>

#include "fuzzy/src/distances.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kBatch = Memory::kBatch;
constexpr double kFading = 0.85;       // of the evidence, at each batch
constexpr double kDeviations = 3.5;    // of the votes' sum, were nothing to change
constexpr double kNegligible = 0.004;  // a mean squared miss, in the targets' variance

/// A network's errors, and what they may depend on: the inputs, their squares and the answers.
struct Errors {
  Eigen::MatrixXf inputs;
  Matrix values, features;

  Errors(const Network& network, const TableView& x, const TableView& y)
      : values(network.errors(x, y, network.output)), features(x.rows(), 2 * x.cols() + y.cols()) {
    const Samples samples = network.standardise(x, y);
    inputs = samples.inputs.cast<float>();
    features << samples.inputs, samples.inputs.cwiseAbs2(), samples.targets - values;
  }
};

/// For each new sample, the squared distance to the nearest of some others, and the square of by
/// how much they miss its error.
struct Forecast {
  Eigen::ArrayXd distances, misses;

  /// By the few features that best fit their errors, and half of what those leave at the nearest.
  Forecast(Errors from, Errors latest) : distances(kBatch), misses(kBatch) {
    runtime::checkpoint();
    for (const auto part : {&Errors::values, &Errors::features}) {
      const Eigen::RowVectorXd mean = (from.*part).colwise().mean();
      (from.*part).rowwise() -= mean;
      (latest.*part).rowwise() -= mean;
    }
    const Vector sizes = from.features.colwise().squaredNorm().array() + 10;
    for (Index round = 0, best; round < 3; ++round) {
      const Matrix products = from.features.transpose().lazyProduct(from.values);
      products.rowwise().squaredNorm().cwiseQuotient(sizes).maxCoeff(&best);
      for (Errors* some : {&from, &latest}) {
        some->values -= some->features.col(best).lazyProduct(products.row(best) / sizes[best]);
      }
    }
    Eigen::ArrayXf all(from.inputs.rows());
    for (Index n = 0; n < kBatch; ++n) {
      squared_distances(from.inputs, latest.inputs.row(n), all);
      const float least = all.minCoeff();
      const Index nearest = std::find(all.begin(), all.end() - 1, least) - all.begin();
      distances[n] = least;
      misses[n] = (latest.values.row(n) - from.values.row(nearest) / 2).squaredNorm();
    }
  }
};

bool is_sorted(const TableView& targets) {
  const Index steps = targets.rows() - 1;
  const Eigen::ArrayXXd changes = targets.bottomRows(steps) - targets.topRows(steps);
  return ((changes >= 0).colwise().all() || (changes <= 0).colwise().all()).all();
}

/// Adds a batch to the evidence, and returns whether that is enough.
bool convicts(DriftDetector::Evidence& sums, const Forecast& old, const Forecast& recent,
              double independence) {
  const Eigen::ArrayXd near = (old.distances <= recent.distances).cast<double>();
  const Eigen::ArrayXd excess = near * (old.misses - recent.misses),
                       both = old.misses + recent.misses;
  // Votes are bounded, so that a few outliers decide nothing, and small misses have little say.
  const Eigen::ArrayXd votes = excess / (both + both.mean() + kNegligible);
  sums = {kFading * sums.votes + votes.sum(),
          kFading * kFading * sums.squared_votes + votes.square().sum(),
          kFading * sums.excess + excess.sum(), kFading * sums.samples + near.sum()};
  if (!(sums.votes > 0)) sums = {};  // as in a cumulative sum test (Page 1954)
  return sums.excess > kNegligible * sums.samples &&
         sums.votes > kDeviations * std::sqrt((sums.squared_votes + 0.5) / independence);
}

}  // namespace

std::vector<Index> DriftDetector::outdated(const Network& network, const Memory& memory,
                                           double independence) {
  const Index old = memory.older_than(2 * kBatch);
  // In a table that is sorted by its target, the latest rows always foretell the next one best.
  if (old < kBatch / 10 || is_sorted(memory.batch(1).second)) return {};
  const auto batch = [&](Index back) {
    const auto [inputs, targets] = memory.batch(back);
    return Errors(network, inputs, targets);
  };
  const Errors latest = batch(0);
  const Forecast recent(batch(1), latest);

  const std::vector<Index> rows = memory.oldest_first();
  const Index slices = std::clamp<Index>(old / kBatch, 1, slices_.size());
  std::vector<Index> found;
  for (Index slice = 0, taken = 0; slice < slices; ++slice) {
    const Index first = slice * old / slices, size = (slice + 1) * old / slices - first;
    // Other rows stand for the slice each time, so that the evidence is new.
    std::vector<Index> some(std::min(size, kBatch));
    for (Index n = 0; n < std::ssize(some); ++n) {
      some[n] = rows[first + (n * size / std::ssize(some) + memory.seen() / kBatch) % size];
    }
    Errors errors(network, memory.inputs()(some, Eigen::all), memory.targets()(some, Eigen::all));
    if (!convicts(slices_[slice], Forecast(std::move(errors), latest), recent, independence))
      continue;
    // The change may lie within the next slice, so that goes too.
    const Index end = slice + 1 < slices ? (slice + 2) * old / slices : memory.older_than(kBatch);
    found.insert(found.end(), rows.begin() + std::max(first, taken), rows.begin() + end);
    taken = end;
    slices_[slice] = {};
  }
  return found;
}

}  // namespace limbwise::fuzzy
