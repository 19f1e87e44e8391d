#include "limbwise/fuzzy/levenberg_marquardt.hpp"

#include <algorithm>
#include <cmath>

#include "fuzzy/src/algebra.hpp"
#include "fuzzy/src/ebf_kernel.hpp"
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

/// Adds the products of one output's columns: its weights, the premises, and its errors.
void add_output(const Rules& rules, const Matrix& gram, Index output, NormalEquations& sums) {
  const Index terms = rules.weights.rows(), premises = 2 * rules.centres.size();
  const Index at = output * terms, last = rules.weights.size();
  sums.hessian.block(at, at, terms, terms) += gram.topLeftCorner(terms, terms);
  sums.hessian.block(at, last, terms, premises) += gram.block(0, terms, terms, premises);
  sums.hessian.bottomRightCorner(premises, premises) +=
      gram.block(terms, terms, premises, premises);
  sums.descent.segment(at, terms) += gram.col(terms + premises).head(terms);
  sums.descent.tail(premises) += gram.col(terms + premises).tail(premises);
}

void add_flushed(Block<float>& room, Index count, Matrix& gram) {
  LIMBWISE_DISPATCH(flush_tiny)(room.values.data(), room.values.size());
  add_gram(room, count, gram);
}

/// Rules start flat and alike, and gain freedom as the evidence for it comes.
Priors::Strengths first_strengths(const Rules& rules, const Samples& samples, double noise) {
  const double unit = noise * std::pow(scarcity(rules.parameters().size(), samples), 2);
  return {0.01 * unit, 3 * unit, unit, 300 * unit};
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
      const auto weights = samples.weights.segment(first, count);
      const auto errors = samples.targets.col(k).segment(first, count) - layer.outputs().col(k);
      layer.weigh(weights);
      layer.regressors(rules, block);
      premise_derivatives(rules, layer, k, terms, block);
      block.col(own).head(count) = errors.cwiseProduct(weights.cwiseSqrt()).cast<float>();
      add_flushed(room, count, gram);
    });
    add_output(rules, gram, k, sums);
  }
  return sums;
}

void add_anchors(const Rules& rules, const Anchors& anchors, NormalEquations& sums) {
  if (anchors.count() == 0) return;
  const Index own = rules.weights.rows() + 2 * rules.centres.size();
  const Matrix regressors = anchors.regressors(rules);
  Block<float> room(own + 1);
  room.values.setZero();
  Matrix rows(anchors.count(), own + 1), gram;
  for (Index k = 0; k < rules.outputs(); ++k) {
    const Matrix directions =
        Eigen::RowVectorXd::Unit(rules.outputs(), k).replicate(anchors.count(), 1);
    rows << regressors, anchors.premise_derivatives(rules, directions),
        -regressors * rules.weights.col(k);
    rows.array().colwise() *= anchors.strengths().array().sqrt().eval();
    gram.setZero(own, own + 1);
    for (Index first = 0; first < rows.rows(); first += EbfLayer::kBlock) {
      const Index count = std::min(EbfLayer::kBlock, rows.rows() - first);
      room.values.topRows(count) = rows.middleRows(first, count).cast<float>();
      add_flushed(room, count, gram);
    }
    add_output(rules, gram, k, sums);
  }
}

LevenbergMarquardt::LevenbergMarquardt(Rules start, const Samples& samples,
                                       const Anchoring& anchoring, double noise)
    : samples_(&samples),
      anchoring_(anchoring),
      rules_(std::move(start)),
      priors_(rules_, first_strengths(rules_, samples, noise)),
      anchors_(anchoring.sites ? Anchors(rules_, *anchoring.sites, anchoring.price * noise)
                               : Anchors()),
      cost_(project(rules_)),
      damping_(10 * noise) {}

/// Fits the weights, and returns squared error plus penalties.
double LevenbergMarquardt::project(Rules& rules) const {
  const OrthogonalLeastSquares fit(rules, *samples_, priors_.ridge(), &anchors_);
  fit.solve(rules.weights);
  Vector deviation = priors_.deviation(rules);
  deviation.head(rules.weights.size()).setZero();  // their penalty is in the residual
  return fit.residual() + deviation.dot(priors_.half_gradient(deviation));
}

void LevenbergMarquardt::run(int steps, double tolerance) {
  double reviewed = INFINITY;
  for (int count = 1; count <= steps; ++count) {
    const bool review = count % kStepsForEvidence == 0;
    if (review && cost_ > (1 - tolerance) * reviewed) return;
    NormalEquations sums = normal_equations(rules_, *samples_);
    if (review) {
      NormalEquations anchored = sums;
      add_anchors(rules_, anchors_, anchored);
      const Vector before = rules_.parameters();
      if (factorise_damped(anchored.hessian, 0)) follow_evidence();
      reviewed = cost_ = project(rules_);
      sums.descent -= sums.hessian.selfadjointView<Eigen::Upper>() * (rules_.parameters() - before);
    }
    add_anchors(rules_, anchors_, sums);
    step(sums);
  }
}

void LevenbergMarquardt::step(const NormalEquations& sums) {
  const Vector descent = sums.descent - priors_.half_gradient(priors_.deviation(rules_));
  for (int attempt = 0; attempt < 6; ++attempt, damping_ = std::min(4 * damping_, 1e6)) {
    if (!factorise_damped(sums.hessian, damping_)) continue;
    Vector move = descent;
    cholesky_solve(factor_, move);
    Rules trial = rules_;
    trial.set_parameters(rules_.parameters() + move);
    for (Index i = 0; anchoring_.sites && i < trial.inputs(); ++i) {
      const auto column = anchoring_.sites->col(i);
      trial.centres.row(i) =
          trial.centres.row(i).cwiseMax(column.minCoeff()).cwiseMin(column.maxCoeff());
    }
    const double cost = project(trial);
    if (cost >= cost_) continue;
    rules_ = std::move(trial);
    cost_ = cost;
    damping_ = std::max(damping_ / (attempt == 0 ? 3 : 1.5), 1e-9);
    return;
  }
}

double LevenbergMarquardt::squared_error() const {
  const Vector deviation = priors_.deviation(rules_);
  const double gaps =
      anchors_.gaps(rules_, Loss::kSquared).rowwise().squaredNorm().dot(anchors_.strengths());
  return std::max(cost_ - gaps - deviation.dot(priors_.half_gradient(deviation)), 0.0);
}

double LevenbergMarquardt::expected_error() const {
  const double values = samples_->values(), freedom = std::max(values - determined_, 1.0);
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
void LevenbergMarquardt::follow_evidence() {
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
  // The last digits of an exact fit are bought with steep rules that offset each other.
  const double noise = std::max(squared_error() / std::max(samples_->values() - determined_, 1.0),
                                anchoring_.sites ? 1e-5 : 0);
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
      std::clamp(20 * std::pow(scarcity(deviation.size(), *samples_), 3) * noise, 1e-8, centres);
  if (anchoring_.sites)
    anchors_.adapt(rules_, *anchoring_.sites, anchoring_.price * noise, Loss::kSquared);
}

}  // namespace limbwise::fuzzy
