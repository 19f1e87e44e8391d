#include "limbwise/fuzzy/kmeans.hpp"

#include "limbwise/fuzzy/ebf_layer.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr int kLloydRounds = 8;
constexpr Index kMaxSamples = 8000;

}  // namespace

Rules kmeans_rules(const Rules& rules, const Matrix& inputs, Index count, const Vector& relevance,
                   double overlap) {
  const Matrix some = inputs.topRows(std::min(inputs.rows(), kMaxSamples)) * relevance.asDiagonal();
  Rules spread = rules;
  spread.centres = relevance.asDiagonal() * rules.centres;
  while (spread.count() > count) spread.remove(spread.count() - 1);
  while (spread.count() < count) {
    spread.add(some.row(spread.count() % some.rows()).transpose(), Vector::Ones(rules.inputs()));
  }
  // With rules this narrow and no outputs, the layer only finds each sample's nearest centre.
  spread.widths.setConstant(0.1);
  spread.weights.resize(Eigen::NoChange, 0);
  EbfLayer layer;
  for (int round = 0; round < kLloydRounds; ++round) {
    Matrix sums = 1e-3 * spread.centres;  // A rule with no samples stays.
    Vector members = Vector::Constant(count, 1e-3);
    layer.sweep(spread, some, [&](Index, Index) {
      sums += layer.inputs().transpose().lazyProduct(layer.shares());
      members += layer.shares().colwise().sum().transpose();
    });
    for (Index j = 0; j < count; ++j) spread.centres.col(j) = sums.col(j) / members[j];
  }
  for (Index j = 0; j < count; ++j) {
    Vector distances = (spread.centres.colwise() - spread.centres.col(j)).colwise().norm();
    distances[j] = count > 1 ? kWidest : 1;
    const double width = std::max(overlap * distances.minCoeff(), 0.05);
    spread.widths.col(j) = (width / relevance.array()).max(kNarrowest).min(kWidest);
  }
  spread.centres.array().colwise() /= relevance.array();
  spread.weights.setZero(count * rules.terms(), rules.outputs());
  return spread;
}

}  // namespace limbwise::fuzzy
