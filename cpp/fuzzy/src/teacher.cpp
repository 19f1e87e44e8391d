#include "limbwise/fuzzy/teacher.hpp"

#include <algorithm>
#include <cmath>

#include "fuzzy/src/algebra.hpp"
#include "fuzzy/src/distances.hpp"
#include "limbwise/fuzzy/redundancy.hpp"
#include "limbwise/nn/random.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::fuzzy {
namespace {

constexpr int kRounds = 12;
constexpr Index kSamplesForEvidence = 400;
constexpr double kMeanVariance = 3;
constexpr double kLeastLogNoise = -10;  // It must outweigh the rounding of single precision.

/// Covariances between one point and all samples.
class Kernel {
 public:
  Kernel(const Covariance& covariance, const Matrix& inputs)
      : inputs_(inputs),
        scales_(covariance.logs.head(inputs.cols()).array().exp()),
        scaled_((inputs * scales_.asDiagonal()).cast<float>()),
        plane_(std::exp(covariance.logs[inputs.cols()]) / inputs.cols()),
        distances_(inputs.rows()) {}

  /// With the first `into.size()` samples.
  void evaluate(const Vector& point, Eigen::Ref<Vector> into) {
    runtime::checkpoint();
    const Index count = into.size();
    auto distances = distances_.head(count);
    const Eigen::VectorXf scaled = point.cwiseProduct(scales_).cast<float>();
    squared_distances(scaled_.topRows(count), scaled, distances);
    distances = distances.sqrt().min(40.f);
    decays_ = (-distances).exp();
    into = ((1 + distances + distances.square() / 3) * decays_).cast<double>() + kMeanVariance;
    into.noalias() += inputs_.topRows(count) * (plane_ * point);
  }
  /// Of the last point, in lengths.
  const Eigen::ArrayXf& distances() const { return distances_; }
  /// The derivative of the last point's covariances by half the squared distance, negated.
  auto decline() const {
    return ((1 + distances_.head(decays_.size())) * decays_ / 3).cast<double>();
  }

 private:
  const Matrix& inputs_;
  Vector scales_;
  Eigen::MatrixXf scaled_;
  double plane_;
  Eigen::ArrayXf distances_, decays_;
};

struct Posterior {
  Matrix factor, coefficients;  // R with RᵀR = K, and K⁻¹ targets
  Vector noises;

  /// `declines`, if given, gets each column's `Kernel::decline`, above the diagonal.
  Posterior(const Covariance& covariance, const Samples& samples, Matrix* declines = nullptr)
      : factor(Matrix::Zero(samples.count(), samples.count())),
        coefficients(samples.targets),
        noises(std::exp(covariance.logs.tail(1)[0]) / samples.weights.array()) {
    Kernel kernel(covariance, samples.inputs);
    for (Index n = 0; n < samples.count(); ++n) {
      kernel.evaluate(samples.inputs.row(n), factor.col(n).head(n + 1));
      if (declines) declines->col(n).head(n + 1) = kernel.decline();
    }
    factor.diagonal() = factor.diagonal() * (1 + 1e-10) + noises;
    require(cholesky(factor), "the samples are too extreme to fit");
    cholesky_solve(factor, coefficients);
  }

  /// R⁻ᵀ, so that K⁻¹ is the products of its columns.
  Matrix root_of_inverse() const {
    return invert_lower(Matrix(factor.triangularView<Eigen::Upper>().transpose()));
  }
};

/// By the signs of the gradient alone (Rprop: Riedmiller and Braun 1993).
Covariance most_evident(const Samples& samples) {
  const Index inputs = samples.inputs.cols();
  Covariance best{Vector::Constant(inputs + 2, -3)};
  best.logs[inputs + 1] = -1.5;
  auto lengths = best.logs.head(inputs).array();
  lengths = std::log(1.5 / std::sqrt(inputs));
  Eigen::ArrayXd steps = Eigen::ArrayXd::Constant(inputs + 2, 0.4), before = 0 * steps;
  for (int round = 0; round < kRounds; ++round) {
    Eigen::ArrayXd gradient = best.evidence_gradient(samples);
    // Unless the data object, lengths are alike, and too long to pass noise off as detail.
    gradient.head(inputs) -= lengths - lengths.mean() + 3 / (1 + (-2 * lengths).exp());
    steps = (gradient * before < 0).select(0.5 * steps, (1.2 * steps).min(1.5));
    best.logs = (best.logs.array() + steps * gradient.sign()).max(kLeastLogNoise).min(4.0);
    before = gradient;
  }
  return best;
}

}  // namespace

Vector Covariance::evidence_gradient(const Samples& samples) const {
  const Index count = samples.count(), inputs = samples.inputs.cols();
  const double outputs = samples.targets.cols();
  Matrix declines(count, count);
  const Posterior posterior(*this, samples, &declines);
  const Matrix& coefficients = posterior.coefficients;
  const Matrix precision = gram_of_lower(posterior.root_of_inverse());
  const double scale =
      coefficients.cwiseProduct(samples.targets).sum() / (count * outputs) + 1e-300;

  Vector gradient = Vector::Zero(inputs + 2), pulls;
  for (Index n = 0; n < count; ++n) {
    // Twice the derivative by each covariance in this column, down to the diagonal.
    pulls = coefficients.topRows(n + 1) * (coefficients.row(n).transpose() / scale) -
            outputs * precision.col(n).head(n + 1);
    pulls[n] /= 2;
    gradient[inputs + 1] += pulls[n] * posterior.noises[n];
    for (Index i = 0; i < inputs; ++i) {
      gradient[inputs] += samples.inputs(n, i) * pulls.dot(samples.inputs.col(i).head(n + 1));
    }
    pulls.array() *= declines.col(n).head(n + 1).array();
    for (Index i = 0; i < inputs; ++i) {
      const auto offsets = samples.inputs.col(i).head(n + 1).array() - samples.inputs(n, i);
      gradient[i] -= (pulls.array() * offsets.square()).sum();
    }
  }
  gradient.head(inputs).array() *= (2 * logs.head(inputs).array()).exp();
  gradient[inputs] *= std::exp(logs[inputs]) / inputs;
  return gradient;
}

Teacher::Teacher(Samples samples) : samples_(std::move(samples)) {
  const Samples some = distinct(samples_, kSamplesForEvidence);
  covariance_ = most_evident(some);
  const Posterior posterior(covariance_, some);
  const Eigen::ArrayXd precisions = posterior.root_of_inverse().colwise().squaredNorm();
  const Vector errors =
      posterior.coefficients.rowwise().squaredNorm().array() / precisions.square();
  expected_error_ = errors.mean() / some.targets.cols();
}

Vector Teacher::relevance() const {
  const auto logs = covariance_.logs.head(samples_.inputs.cols()).array();
  return (logs - logs.maxCoeff()).exp().max(0.05);
}

Samples Teacher::lessons() const {
  const Index count = samples_.count(), inputs = samples_.inputs.cols(), times = 3;
  const Matrix coefficients = Posterior(covariance_, samples_).coefficients;
  const Eigen::ArrayXd lengths = (-covariance_.logs.head(inputs)).array().exp();
  const Vector least = samples_.inputs.colwise().minCoeff(),
               most = samples_.inputs.colwise().maxCoeff();
  Samples made{samples_.inputs.replicate(times, 1), samples_.targets.replicate(times, 1),
               samples_.weights.replicate(times, 1)};
  Kernel kernel(covariance_, samples_.inputs);
  Vector covariances(count), point;
  const auto answer = [&](Index row) {
    kernel.evaluate(point, covariances);
    made.inputs.row(row) = point;
    made.targets.row(row) = covariances.transpose().lazyProduct(coefficients);
  };
  nn::Random random(0);
  for (Index n = 0; n < count; ++n) {
    point = samples_.inputs.row(n);
    answer(n);
    // New points lie about as far off as the nearest sample that is no copy.
    const double distance = ranked(kernel.distances(), first_distinct_rank(samples_, n));
    const Eigen::ArrayXd reach = (distance * std::sqrt(3.0 / inputs) * lengths).min(1.5);
    for (Index row = count + n; row < made.count(); row += count) {
      for (Index i = 0; i < inputs; ++i)
        point[i] = samples_.inputs(n, i) + reach[i] * random.within(1);
      point = point.cwiseMax(least).cwiseMin(most);
      answer(row);
    }
  }
  return made;
}

}  // namespace limbwise::fuzzy
