#include "limbwise/fuzzy/descent.hpp"

#include <algorithm>

#include "fuzzy/src/algebra.hpp"
#include "limbwise/fuzzy/priors.hpp"

namespace limbwise::fuzzy {

Vector loss_gradient(const Rules& rules, const EbfLayer& layer, const Columns& targets, Loss loss) {
  const Index count = layer.count(), padded = (count + 7) / 8 * 8;
  Matrix errors = Matrix::Zero(padded, rules.outputs()), regressors(padded, rules.weights.rows());
  errors.topRows(count) = layer.outputs();
  if (loss == Loss::kCrossEntropy) softmax(errors.topRows(count));
  errors.topRows(count) -= targets;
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

Ridge refine_by_descent(Rules& rules, const Samples& samples, Loss loss) {
  const Priors priors(rules, loss == Loss::kSquared ? Priors::Strengths{0.01, 0.1, 0.05, 0.5}
                                                    : Priors::Strengths{0.03, 0.3, 20, 200});
  const Index blocks = (samples.count() + EbfLayer::kBlock - 1) / EbfLayer::kBlock;
  const Index steps = std::clamp<Index>(40 * blocks, loss == Loss::kSquared ? 1500 : 400,
                                        std::max<Index>(20'000, 3 * blocks));
  Vector parameters = rules.parameters();
  Eigen::ArrayXd mean = Eigen::ArrayXd::Zero(parameters.size()), square = mean, gradient;
  Eigen::ArrayXd rates = Eigen::ArrayXd::Constant(parameters.size(), 0.01);
  rates.head(rules.weights.size()) = 0.03;
  EbfLayer layer;
  for (Index step = 1; step <= steps; ++step) {
    const Index first = step % blocks * samples.count() / blocks;
    const Index count = (step % blocks + 1) * samples.count() / blocks - first;
    layer.evaluate(rules, samples.inputs.middleRows(first, count));
    gradient = loss_gradient(rules, layer, samples.targets.middleRows(first, count), loss) +
               priors.half_gradient(priors.deviation(rules)) / blocks;
    mean += (gradient - mean) / std::min<Index>(step, 10);
    square += (gradient.square() - square) / std::min<Index>(step, 200);
    const double schedule = std::min(step / 20.0, 1 - (step - 1.0) / steps);
    parameters.array() -= schedule * rates * mean / (square.sqrt() + 1e-6);
    rules.set_parameters(parameters);
  }
  if (loss == Loss::kSquared) {
    OrthogonalLeastSquares(rules, samples, priors.ridge()).solve(rules.weights);
    return priors.ridge();
  }
  // The bound that online learning works on halves the squared error, so priors count twice.
  return {2 * priors.ridge().constant, 2 * priors.ridge().slope};
}

}  // namespace limbwise::fuzzy
