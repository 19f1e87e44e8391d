#include "limbwise/fuzzy/anchors.hpp"

#include <algorithm>

#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

/// Tolerable gaps, in the targets' standard deviations. A sample lies off the centre, where the
/// slopes count too.
Eigen::ArrayXd tolerances(const Rules& rules) {
  Eigen::ArrayXd both = Eigen::ArrayXd::Constant(2 * rules.count(), 0.25);
  both.head(rules.count()) = 0.12;
  return both;
}

/// How far a gap may exceed its tolerance, before it is closed with no regard for the error.
constexpr double kSlack = 1.6;

Matrix peaks_of(const Rules& rules, const Matrix& inputs) {
  Matrix peaks(rules.count(), rules.inputs());
  Vector greatest = Vector::Constant(rules.count(), -1);
  EbfLayer layer;
  layer.sweep(rules, inputs, [&](Index first, Index) {
    runtime::checkpoint();
    for (Index j = 0, n; j < rules.count(); ++j) {
      if (layer.shares().col(j).maxCoeff() <= greatest[j]) continue;
      greatest[j] = layer.shares().col(j).maxCoeff(&n);
      peaks.row(j) = inputs.row(first + n);
    }
  });
  return peaks;
}

/// Adds rows to `fit`, whose weights `rules` has, until they leave no gap too wide.
void add_limits(Rules& rules, OrthogonalLeastSquares& fit, const Samples& samples) {
  const Anchors anchors(rules, samples.inputs, 0);
  const Eigen::ArrayXd limits = kSlack * tolerances(rules);
  const Matrix regressors = anchors.regressors(rules);
  // Answers are held near the targets' range, so a conclusion beyond that would differ from them.
  const Eigen::RowVectorXd least = samples.targets.colwise().minCoeff(),
                           most = samples.targets.colwise().maxCoeff();
  const Eigen::RowVectorXd margin = (most - least) / 4;
  Vector row(regressors.cols() + rules.outputs());
  auto terms = row.head(regressors.cols());
  auto target = row.tail(rules.outputs());
  double weight = samples.weights.sum();
  for (int round = 0, added = 1; round < 8 && added > 0; ++round, weight *= 2) {
    const auto add = [&] {
      runtime::checkpoint();
      row *= std::sqrt(weight);
      fit.add(row);
      ++added;
    };
    const Matrix gaps = anchors.gaps(rules, Loss::kSquared);
    added = 0;
    for (Index a = 0; a < anchors.count(); ++a) {
      if (gaps.row(a).cwiseAbs().maxCoeff() <= limits[a]) continue;
      terms = regressors.row(a);
      target = gaps.row(a).cwiseMin(0.9 * limits[a]).cwiseMax(-0.9 * limits[a]);
      add();
    }
    for (Index j = 0; j < rules.count(); ++j) {
      const auto constant = rules.weights.row(j * rules.terms());
      target = constant.cwiseMax(least - margin).cwiseMin(most + margin);
      if ((target.transpose() - constant).cwiseAbs().maxCoeff() <= 0.05) continue;
      terms = Vector::Unit(terms.size(), j * rules.terms());
      add();
    }
    fit.solve(rules.weights);
  }
}

}  // namespace

Anchors::Anchors(const Rules& rules, const Matrix& inputs, double price)
    : peaks_(peaks_of(rules, inputs)), strengths_(price / tolerances(rules).square()) {}

Matrix Anchors::points(const Rules& rules) const {
  Matrix both(count(), rules.inputs());
  if (count() > 0) both << rules.centres.transpose(), peaks_;
  return both;
}

Matrix Anchors::regressors(const Rules& rules) const {
  const Matrix places = points(rules);
  Matrix rows(count(), rules.weights.rows());
  EbfLayer layer;
  layer.sweep(rules, places, [&](Index first, Index size) {
    auto some = rows.middleRows(first, size);
    layer.regressors(rules, some);
  });
  rows = -rows;
  for (Index a = 0; a < count(); ++a) {
    const Index rule = a % rules.count();
    rows(a, rule * rules.terms()) += 1;
    rows.row(a).segment(rule * rules.terms() + 1, rules.inputs()) +=
        places.row(a) - rules.centres.col(rule).transpose();
  }
  return rows;
}

Matrix Anchors::gaps(const Rules& rules, Loss loss) const {
  Matrix own(count(), rules.outputs()), answers(count(), rules.outputs());
  EbfLayer layer;
  layer.sweep(rules, points(rules), [&](Index first, Index size) {
    answers.middleRows(first, size) = layer.outputs();
    for (Index n = 0; n < size; ++n) {
      own.row(first + n) = layer.conclusions((first + n) % rules.count()).row(n);
    }
  });
  if (loss == Loss::kSquared || count() == 0) return own - answers;
  softmax(own), softmax(answers);
  return 2 * (own - answers);
}

Matrix Anchors::premise_derivatives(const Rules& rules, const Matrix& directions) const {
  const Index inputs = rules.inputs(), premises = rules.centres.size();
  Matrix found(count(), 2 * premises);
  EbfLayer layer;
  layer.sweep(rules, points(rules), [&](Index first, Index size) {
    const auto along = directions.middleRows(first, size);
    auto rows = found.middleRows(first, size).array();
    Eigen::ArrayXd pull, share, offset;
    Matrix slopes;
    for (Index j = 0; j < rules.count(); ++j) {
      share = layer.shares().col(j);
      pull = share *
             (layer.outputs() - layer.conclusions(j)).cwiseProduct(along).rowwise().sum().array();
      for (const Index own : {j - first, j + rules.count() - first}) {
        if (own >= 0 && own < size) share[own] -= 1;
      }
      slopes = along.lazyProduct(rules.consequent(j).bottomRows(inputs).transpose());
      for (Index i = 0; i < inputs; ++i) {
        const double precision = 1 / (rules.widths(i, j) * rules.widths(i, j));
        offset = layer.inputs().col(i).array() - rules.centres(i, j);
        rows.col(j * inputs + i) = precision * pull * offset + share * slopes.col(i).array();
        rows.col(premises + j * inputs + i) = precision * pull * offset.square();
      }
    }
  });
  // An anchor moves with its centre, and moving it along with all centres would change nothing.
  for (Index j = 0; j < count() / 2; ++j) {
    for (Index i = 0; i < inputs; ++i) {
      found(j, j * inputs + i) -= found(j, Eigen::seqN(i, rules.count(), inputs)).sum();
    }
  }
  return found;
}

void Anchors::add_to(OrthogonalLeastSquares& fit, const Rules& rules) const {
  const Matrix rows = strengths_.cwiseSqrt().asDiagonal() * regressors(rules);
  Vector row(rows.cols() + rules.outputs());
  for (Index a = 0; a < count(); ++a) {
    runtime::checkpoint();
    row << rows.row(a).transpose(), Vector::Zero(rules.outputs());
    fit.add(row);
  }
}

void Anchors::adapt(const Rules& rules, const Matrix& inputs, double price, Loss loss) {
  if (count() == 0) return;
  peaks_ = peaks_of(rules, inputs);
  const Eigen::ArrayXd tolerable = tolerances(rules);
  const Eigen::ArrayXd excess = gaps(rules, loss).array().abs().rowwise().maxCoeff() / tolerable;
  strengths_ = (strengths_.array() * excess.square().max(0.25).min(6.0))
                   .max(price / tolerable.square())
                   .min(static_cast<double>(inputs.rows()));
}

double close_gaps(Rules& rules, const Samples& samples, const Ridge& ridge, const Anchors& anchors,
                  const Samples& real) {
  OrthogonalLeastSquares fit(rules, samples, ridge, &anchors);
  fit.solve(rules.weights);
  const double before = fit.residual();
  if (anchors.count() > 0 && rules.count() > 1) add_limits(rules, fit, real);
  return (fit.residual() - before) / samples.values();
}

void narrow_gaps(Rules& rules, OrthogonalLeastSquares& fit, const Samples& samples, Loss loss) {
  if (rules.count() == 1) return;
  // A gap in logits matters less, and the residual says less about them.
  const bool squared = loss == Loss::kSquared;
  const double noise = fit.residual() / samples.values();
  const double most =
      squared ? 1.5 * fit.residual() + 0.002 * samples.values() : 1.2 * fit.residual();
  for (double price = squared ? 10 : 0.5; price > 0.04; price /= 5) {
    OrthogonalLeastSquares trial = fit;
    Anchors(rules, samples.inputs, price * noise).add_to(trial, rules);
    if (trial.residual() > most) continue;
    fit = std::move(trial);
    return fit.solve(rules.weights);
  }
}

}  // namespace limbwise::fuzzy
