#include "limbwise/fuzzy/descent.hpp"

#include <algorithm>

#include "fuzzy/src/algebra.hpp"
#include "limbwise/fuzzy/priors.hpp"

namespace limbwise::fuzzy {

Vector loss_gradient(const Rules& rules, const EbfLayer& layer, const Columns& targets,
                     const Eigen::Ref<const Vector>& weights, Loss loss) {
  const Index count = layer.count(), padded = (count + 7) / 8 * 8;
  Matrix errors = Matrix::Zero(padded, rules.outputs()), regressors(padded, rules.weights.rows());
  errors.topRows(count) = layer.outputs();
  if (loss == Loss::kCrossEntropy) softmax(errors.topRows(count));
  errors.topRows(count) -= targets;
  errors.topRows(count).array().colwise() *= weights.array();
  regressors.bottomRows(padded - count).setZero();
  layer.regressors(rules, regressors);

  Rules gradient = rules;
  gradient.weights = column_products(regressors, errors);
  const Vector common = layer.outputs().cwiseProduct(errors.topRows(count)).rowwise().sum();
  Vector sensitivity;
  for (Index j = 0; j < rules.count(); ++j) {
    sensitivity = -common;
    for (Index k = 0; k < rules.outputs(); ++k) {
      sensitivity += layer.conclusions(j).col(k).cwiseProduct(errors.col(k).head(count));
    }
    const Index first = j * rules.terms();
    for (Index i = 0; i < rules.inputs(); ++i) {
      const auto pull = regressors.col(first + 1 + i).head(count).array() * sensitivity.array();
      const double precision = 1 / (rules.widths(i, j) * rules.widths(i, j));
      gradient.centres(i, j) = precision * pull.sum() -
                               rules.weights.row(first + 1 + i).dot(gradient.weights.row(first));
      gradient.widths(i, j) =
          precision * (pull * (layer.inputs().col(i).array() - rules.centres(i, j))).sum();
    }
  }
  Vector packed(rules.weights.size() + 2 * rules.centres.size());
  packed << gradient.weights.reshaped(), gradient.centres.reshaped(), gradient.widths.reshaped();
  return packed;
}

Vector anchor_gradient(const Rules& rules, const Anchors& anchors, Loss loss) {
  const Matrix pulls = anchors.strengths().asDiagonal() * anchors.gaps(rules, loss);
  const Matrix by_weights = anchors.regressors(rules).transpose() * pulls;
  Vector packed(rules.weights.size() + 2 * rules.centres.size());
  packed << by_weights.reshaped(),
      anchors.premise_derivatives(rules, pulls).colwise().sum().transpose();
  return packed;
}

Ridge refine_by_descent(Rules& rules, const Samples& samples, Loss loss, bool readable) {
  const Priors priors(rules, loss == Loss::kSquared ? Priors::Strengths{0.01, 0.1, 0.05, 0.5}
                                                    : Priors::Strengths{0.03, 0.3, 20, 200});
  const Index blocks = (samples.count() + EbfLayer::kBlock - 1) / EbfLayer::kBlock;
  const Index steps = std::clamp<Index>(40 * blocks, loss == Loss::kSquared ? 1500 : 400,
                                        std::max<Index>(20'000, 3 * blocks));
  Vector parameters = rules.parameters();
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(parameters.size()), square = mean, gradient;
  Eigen::ArrayXd rates = Eigen::ArrayXd::Constant(parameters.size(), 0.01);
  rates.head(rules.weights.size()) = 0.03;
  const Matrix sites = samples.inputs.topRows(std::min<Index>(samples.count(), 16'000));
  const double price = 0.02;
  Anchors anchors = readable ? Anchors(rules, sites, price) : Anchors();
  EbfLayer layer;
  for (Index step = 1; step <= steps; ++step) {
    const Index first = step % blocks * samples.count() / blocks;
    const Index count = (step % blocks + 1) * samples.count() / blocks - first;
    layer.evaluate(rules, samples.inputs.middleRows(first, count));
    gradient = loss_gradient(rules, layer, samples.targets.middleRows(first, count),
                             samples.weights.segment(first, count), loss) +
               priors.half_gradient(priors.deviation(rules)) / blocks;
    if (step % (steps / 40) == 0) anchors.adapt(rules, sites, price, loss);
    if (readable) gradient += anchor_gradient(rules, anchors, loss).array() / blocks;
    mean += (gradient - mean) / std::min<Index>(step, 10);
    square += (gradient.square() - square) / std::min<Index>(step, 200);
    const double schedule = std::min(step / 20.0, 1 - (step - 1.0) / steps);
    parameters.array() -= schedule * rates * mean / (square.sqrt() + 1e-6);
    rules.set_parameters(parameters);
  }
  if (loss == Loss::kSquared) {
    OrthogonalLeastSquares(rules, samples, priors.ridge(), &anchors).solve(rules.weights);
    return priors.ridge();
  }
  // The bound that online learning works on halves the squared error, so priors count twice.
  return {2 * priors.ridge().constant, 2 * priors.ridge().slope};
}

}  // namespace limbwise::fuzzy
