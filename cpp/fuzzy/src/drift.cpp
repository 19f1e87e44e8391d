#include "limbwise/fuzzy/drift.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "fuzzy/src/distances.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr Index kBatch = Memory::kBatch, kSlices = 8;
constexpr double kNegligible = 1e-3;  // a squared miss, in the targets' variance
constexpr double kDeviations = 3.5;   // of the votes' sum, if nothing has changed

struct Errors {
  Matrix inputs, values;

  Errors(const Network& network, const TableView& x, const TableView& y)
      : inputs(network.input.standardised(x)), values(network.errors(x, y, network.output)) {}
};

/// For each new sample, the squared distance to the nearest of some others, and by how much they
/// miss its error.
struct Forecast {
  Eigen::ArrayXd distances, misses;

  /// By a plane through their errors, and half of what that leaves at the nearest.
  Forecast(const Errors& from, const Errors& latest) : distances(kBatch), misses(kBatch) {
    runtime::checkpoint();
    const Eigen::RowVectorXd middle = from.inputs.colwise().mean();
    const Eigen::RowVectorXd mean = from.values.colwise().mean();
    const Matrix offsets = from.inputs.rowwise() - middle;
    Matrix sums = offsets.transpose() * offsets;
    sums.diagonal().array() += 10 + 1e-9 * sums.trace();
    const Matrix slopes = sums.llt().solve(offsets.transpose() * from.values);
    const auto beyond_plane = [&](const Errors& some) -> Matrix {
      return (some.values - (some.inputs.rowwise() - middle) * slopes).rowwise() - mean;
    };
    const Matrix known = beyond_plane(from), wanted = beyond_plane(latest);
    const Eigen::MatrixXf places = from.inputs.cast<float>(), points = latest.inputs.cast<float>();
    Eigen::ArrayXf all(places.rows());
    for (Index n = 0, nearest; n < kBatch; ++n) {
      squared_distances(places, points.row(n), all);
      distances[n] = all.minCoeff(&nearest);
      misses[n] = (wanted.row(n) - known.row(nearest) / 2).squaredNorm();
    }
  }
};

bool contradicts(const Forecast& old, const Forecast& recent, double independence) {
  // Each sample's vote is bounded, so that a few outliers decide nothing.
  const Eigen::ArrayXd votes =
      (old.distances <= recent.distances)
          .select((old.misses - recent.misses) / (old.misses + recent.misses + kNegligible), 0);
  return votes.sum() * std::sqrt(independence) > kDeviations * std::sqrt(votes.square().sum() + 1);
}

}  // namespace

std::vector<Index> outdated(const Network& network, const Memory& memory, double independence) {
  const std::vector<Index> rows = memory.oldest_first();
  const Index old = memory.older_than(2 * kBatch);
  if (old < kBatch / 10 || !memory.has_batches()) return {};
  const auto batch = [&](Index back) {
    const auto [inputs, targets] = memory.batch(back);
    return Errors(network, inputs, targets);
  };
  const Errors latest = batch(0);
  const Forecast recent(batch(1), latest);

  std::vector<Index> found;
  const Index slices = std::clamp<Index>(old / kBatch, 1, kSlices);
  Index taken = 0;
  for (Index slice = 0; slice < slices; ++slice) {
    const Index first = slice * old / slices, size = (slice + 1) * old / slices - first;
    std::vector<Index> some(std::min(size, kBatch));
    for (Index n = 0; n < std::ssize(some); ++n)
      some[n] = rows[first + n * size / std::ssize(some)];
    const Errors errors(network, memory.inputs()(some, Eigen::all),
                        memory.targets()(some, Eigen::all));
    if (!contradicts(Forecast(errors, latest), recent, independence)) continue;
    // The change may lie within the next slice, so that goes too.
    const Index end = slice + 1 < slices ? (slice + 2) * old / slices : memory.older_than(kBatch);
    found.insert(found.end(), rows.begin() + std::max(first, taken), rows.begin() + end);
    taken = end;
  }
  return found;
}

}  // namespace limbwise::fuzzy
