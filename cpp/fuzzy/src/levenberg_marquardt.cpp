#include "limbwise/fuzzy/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>

#include "fuzzy/src/algebra.hpp"
#include "limbwise/fuzzy/ebf_layer.hpp"
#include "limbwise/nn/random.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr int kProbes = 4, kStepsForEvidence = 3;
/// The Hessian is summed in single precision; this share of its diagonal outweighs the rounding.
constexpr double kRounding = 2e-7;

/// Writes one output's derivatives by the centres and log widths, from column `first` on.
void premise_derivatives(const Rules& rules, const EbfLayer& layer, Index output, Index first,
                         Eigen::Map<Eigen::MatrixXf>& into) {
  const Index count = layer.count();
  for (Index j = 0; j < rules.count(); ++j) {
    const double *share = layer.shares().col(j).data(), *mean = layer.outputs().col(output).data();
    const double* conclusion = layer.conclusions(j).col(output).data();
    for (Index i = 0; i < rules.inputs(); ++i, ++first) {
      const double centre = rules.centres(i, j), slope = rules.consequent(j)(i + 1, output);
      const double precision = 1 / (rules.widths(i, j) * rules.widths(i, j));
      const double* input = layer.inputs().col(i).data();
      float *by_centre = &into(0, first), *by_width = &into(0, first + rules.centres.size());
      for (Index n = 0; n < count; ++n) {
        const double offset = input[n] - centre;
        const double pull = share[n] * (conclusion[n] - mean[n]) * precision * offset;
        by_centre[n] = static_cast<float>(pull - share[n] * slope);
        by_width[n] = static_cast<float>(pull * offset);
      }
    }
  }
}

/// Fits the weights, and returns squared error plus penalty.
double project(Rules& rules, const Samples& samples, const Priors& priors) {
  const OrthogonalLeastSquares fit(rules, samples, priors.ridge());
  fit.solve(rules.weights);
  Vector deviation = priors.deviation(rules);
  deviation.head(rules.weights.size()).setZero();  // their penalty is in the residual
  return fit.residual() + deviation.dot(priors.half_gradient(deviation));
}

}  // namespace

NormalEquations normal_equations(const Rules& rules, const Samples& samples) {
  const Index terms = rules.weights.rows(), premises = 2 * rules.centres.size();
  const Index own = terms + premises, size = rules.weights.size() + premises;
  NormalEquations sums{Matrix::Zero(size, size), Vector::Zero(size)};
  Block<float> room(own + 1);
  auto& block = room.values;
  block.setZero();
  Matrix gram;
  EbfLayer layer;
  for (Index k = 0; k < rules.outputs(); ++k) {
    gram.setZero(own, own + 1);
    layer.sweep(rules, samples.inputs, [&](Index first, Index count) {
      layer.regressors(rules, block);
      premise_derivatives(rules, layer, k, terms, block);
      block.col(own).head(count) =
          (samples.targets.col(k).segment(first, count) - layer.outputs().col(k)).cast<float>();
      // Products of smaller values would be subnormal, which is slow.
      float* value = block.data();
      for (Index n = 0; n < block.size(); ++n)
        value[n] = std::abs(value[n]) > 1e-12f ? value[n] : 0;
      add_gram(room, count, gram);
    });
    const Index at = k * terms, last = size - premises;
    sums.hessian.block(at, at, terms, terms) = gram.topLeftCorner(terms, terms);
    sums.hessian.block(at, last, terms, premises) = gram.block(0, terms, terms, premises);
    sums.hessian.bottomRightCorner(premises, premises) +=
        gram.block(terms, terms, premises, premises);
    sums.descent.segment(at, terms) = gram.col(own).head(terms);
    sums.descent.tail(premises) += gram.col(own).tail(premises);
  }
  return sums;
}

LevenbergMarquardt::LevenbergMarquardt(Rules start, const Samples& samples,
                                       const Priors::Strengths& strengths, double damping)
    : rules_(std::move(start)),
      priors_(rules_, strengths),
      cost_(project(rules_, samples, priors_)),
      damping_(damping) {}

void LevenbergMarquardt::run(const Samples& samples, int steps) {
  for (int step = 1; step <= steps; ++step) {
    NormalEquations sums = normal_equations(rules_, samples);
    if (step % kStepsForEvidence == 0 && factorise_damped(sums.hessian, 0)) {
      const Vector before = rules_.parameters();
      follow_evidence(samples);
      cost_ = project(rules_, samples, priors_);
      sums.descent -= sums.hessian.selfadjointView<Eigen::Upper>() * (rules_.parameters() - before);
    }
    const Vector descent = sums.descent - priors_.half_gradient(priors_.deviation(rules_));
    for (int attempt = 0; attempt < 6; ++attempt, damping_ = std::min(4 * damping_, 1e6)) {
      if (!factorise_damped(sums.hessian, damping_)) continue;
      Vector move = descent;
      cholesky_solve(factor_, move);
      Rules trial = rules_;
      trial.set_parameters(rules_.parameters() + move);
      const double cost = project(trial, samples, priors_);
      if (cost >= cost_) continue;
      rules_ = std::move(trial);
      cost_ = cost;
      damping_ = std::max(damping_ / (attempt == 0 ? 3 : 1.5), 1e-9);
      break;
    }
  }
}

double LevenbergMarquardt::squared_error() const {
  const Vector deviation = priors_.deviation(rules_);
  return std::max(cost_ - deviation.dot(priors_.half_gradient(deviation)), 0.0);
}

double LevenbergMarquardt::expected_error(const Samples& samples) const {
  const double values = samples.targets.size(), freedom = std::max(values - determined_, 1.0);
  return squared_error() * values / (freedom * freedom);
}

bool LevenbergMarquardt::factorise_damped(const Matrix& hessian, double damping) {
  factor_ = hessian;
  factor_.diagonal() *= 1 + kRounding;
  factor_.diagonal().tail(2 * rules_.centres.size()).array() += damping;
  priors_.add_to(factor_);
  return cholesky(factor_);
}

/// MacKay's update: strength = noise variance * determined parameters / their squared size.
/// Traces of the inverse Hessian are estimated with random signs.
void LevenbergMarquardt::follow_evidence(const Samples& samples) {
  const Vector deviation = priors_.deviation(rules_);
  Priors::Strengths determined{};
  Vector signs(deviation.size());
  determined_ = 0;
  for (const auto group : Priors::kAll) {
    double undetermined = 0, total = 1e-9;
    for (int probe = 0; probe < kProbes; ++probe) {
      for (Index i = 0; i < signs.size(); ++i)
        signs[i] = nn::hash_index(i + 1) >> probe & 1 ? 1 : -1;
      Vector part = priors_.part(group, signs);
      total += part.squaredNorm();
      factor_.triangularView<Eigen::Upper>().transpose().solveInPlace(part);
      undetermined += priors_.strengths[group] * part.squaredNorm();
    }
    determined[group] = priors_.rank(group) * std::max(1 - undetermined / total, 1e-6);
    determined_ += determined[group];
  }
  const double noise = squared_error() / std::max(samples.targets.size() - determined_, 1.0);
  for (const auto group : Priors::kAll) {
    double& strength = priors_.strengths[group];
    const double size = priors_.part(group, deviation).squaredNorm() + 1e-30;
    const double best = std::clamp(noise * determined[group] / size, strength / 30, strength * 30);
    strength = std::clamp(best, 1e-8, 1e4);
  }
  // Centres that have not moved yet would be tied ever harder to their start. That halts
  // the search, which is only worth it where samples are scarce.
  double& centres = priors_.strengths[Priors::kCentres];
  centres =
      std::clamp(20 * std::pow(scarcity(deviation.size(), samples), 4) * noise, 1e-8, centres);
}

}  // namespace limbwise::fuzzy
