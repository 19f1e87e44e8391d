#include "capture/src/lift/views/bundle_adjustment.hpp"

#include <Eigen/Dense>

#include "limbwise/runtime/interruption.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

constexpr int kUsed = body::kPairedJoints;
constexpr double kFreedom = 5;  // Of Student's distribution.

/// A station's unknowns. Size and zoom are logarithms.
enum Unknown { kTurn = 0, kShift = 3, kSize = 6, kZoom, kOffset, kDrift, kUnknowns };
using Jacobian = Eigen::Matrix<double, 3, kUnknowns>;
/// For two stations' unknowns, and last the residual.
constexpr int kColumns = 2 * kUnknowns + 1;
using Rows = Eigen::Matrix<double, 3, kColumns>;
using Normal = Eigen::Matrix<double, kColumns, kColumns>;

// A view's errors last, so moments count by the time between them, and a long take for little more
// than a short one.
constexpr double kErrorTimeConstant = 1;
constexpr double kMostMoments = 10;
constexpr double kMomentStep = 0.1, kMovementStep = 0.12;  // Seconds.
constexpr double kZoomStep = 0.02, kConverged = 0.003;
// What is believed beforehand. The drift allows for 29.97 frames a second that are said to be 30.
constexpr double kSizeSpread = 0.05, kOffsetSpread = 0.2, kDriftSpread = 0.001;
constexpr double kFree = 1, kPinned = 1e-7;
constexpr double kUpSpread = 0.05;  // Radians.

Matrix3d cross_matrix(const Vector3d& v) {
  return Matrix3d{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}};
}

double student_weight(double squared) { return (kFreedom + 3) / (kFreedom + squared); }

/// One view at one moment, in the rig's axes.
struct Sighting {
  Estimate estimate;
  Eigen::Matrix<float, 3, body::kJoints> movement;  ///< Over `kMovementStep`.
};

std::optional<Sighting> sighting_at(const Station& station, double time) {
  const Track& track = *station.track;
  const double own = station.own_time(time);
  const std::optional<Estimate> now = track.at(own);
  if (!now) return std::nullopt;
  const auto before = track.at(own - kMovementStep / 2), after = track.at(own + kMovementStep / 2);
  const float scale = station.size * (before && after ? 1 : 2);
  return Sighting{station.placed(*now),
                  scale * station.rotation.cast<float>() *
                      (after.value_or(*now).joints - before.value_or(*now).joints)};
}

/// How two views differ at one moment.
struct Difference {
  Difference(const Station& a, const Estimate& first, const Station& b, const Estimate& second)
      : misses((first.joints - second.joints).leftCols<kUsed>().cast<double>()),
        place_covariance(place_error(first, a.position).covariance() +
                         place_error(second, b.position).covariance()) {
    for (int j = 0; j < kUsed; ++j) {
      information[j] = (joint_error(first, j, a.position).covariance() +
                        joint_error(second, j, b.position).covariance())
                           .inverse();
    }
    weights.setOnes();
    for (int round = 0; round < 2; ++round) {
      Matrix3d total = Matrix3d::Zero();
      Vector3d sum = Vector3d::Zero();
      for (int j = 0; j < kUsed; ++j) {
        total += weights[j] * information[j];
        sum += weights[j] * information[j] * misses.col(j);
      }
      common = total.inverse() * sum;
      for (int j = 0; j < kUsed; ++j)
        weights[j] = student_weight(squared(j, misses.col(j) - common));
    }
  }

  double squared(int joint, const Vector3d& miss) const {
    return miss.dot(information[joint] * miss);
  }

  Eigen::Matrix<double, 3, kUsed> misses;
  Matrix3d place_covariance;
  std::array<Matrix3d, kUsed> information;
  Eigen::Array<double, kUsed, 1> weights;
  Vector3d common;
};

/// The derivatives of a view's joints at one moment. Turns are about `pivot`, near the person, and
/// the clock drifts about `middle`, so that the unknowns are nearly independent.
std::array<Jacobian, kUsed> jacobians_of(Station station, const Sighting& sighting, double time,
                                         const Vector3d& pivot, double middle) {
  const body::Pose pose = sighting.estimate.pose();
  body::Pose zoomed = pose;
  if (station.track->focal_spread > 0) {
    station.zoom *= std::exp(kZoomStep);
    zoomed = station.at(time)->pose();
  }
  std::array<Jacobian, kUsed> jacobians;
  for (int j = 0; j < kUsed; ++j) {
    const Vector3d velocity = sighting.movement.col(j).cast<double>() / kMovementStep;
    jacobians[j] << cross_matrix(pivot - pose.col(j)), Matrix3d::Identity(),
        pose.col(j) - station.position, (zoomed.col(j) - pose.col(j)) / kZoomStep, -velocity,
        (middle - time) * velocity;
  }
  return jacobians;
}

/// Jᵀ W J of one moment, with the residual as J's last column.
void add_moment(const Station& a, const Station& b, double time, const Vector3d& pivot,
                double middle, Normal& normal) {
  const auto first = sighting_at(a, time), second = sighting_at(b, time);
  if (!first || !second) return;
  const Difference difference(a, first->estimate, b, second->estimate);
  const auto of_a = jacobians_of(a, *first, time, pivot, middle);
  const auto of_b = jacobians_of(b, *second, time, pivot, middle);
  const Matrix3d place_information = difference.place_covariance.inverse();
  Matrix3d total = place_information *
                   student_weight(difference.common.dot(place_information * difference.common));
  Eigen::Matrix<double, 3 * (kUsed + 2), kColumns> rows, weighted;
  Rows pull = Rows::Zero();
  for (int j = 0; j < kUsed; ++j) {
    const Matrix3d weight = difference.weights[j] * difference.information[j];
    rows.middleRows<3>(3 * j) << of_a[j], -of_b[j], difference.misses.col(j);
    pull += weighted.middleRows<3>(3 * j) = weight.lazyProduct(rows.middleRows<3>(3 * j));
    total += weight;
  }
  rows.middleRows<3>(3 * kUsed) = pull;
  weighted.middleRows<3>(3 * kUsed) = -total.inverse().lazyProduct(pull);

  const Vector3d up = a.rotation * a.track->up, other_up = b.rotation * b.track->up;
  Rows tilt = Rows::Zero();
  tilt.middleCols<3>(kTurn) = -cross_matrix(up);
  tilt.middleCols<3>(kUnknowns + kTurn) = cross_matrix(other_up);
  tilt.rightCols<1>() = up - other_up;
  rows.bottomRows<3>() = weighted.bottomRows<3>() = tilt / kUpSpread;
  normal.triangularView<Eigen::Upper>() += rows.transpose() * weighted;
}

void add_priors(const Station& station, bool is_first, bool has_poses, auto normal, auto gradient) {
  Eigen::Array<double, kUnknowns, 1> spreads, values = decltype(values)::Zero();
  spreads.setConstant(is_first || has_poses ? kPinned : kFree);
  spreads[kSize] = has_poses ? kFree : is_first ? kPinned : kSizeSpread;
  spreads[kZoom] = std::max(station.track->focal_spread, kPinned);
  spreads[kOffset] = is_first ? kPinned : kOffsetSpread;
  spreads[kDrift] = is_first ? kPinned : kDriftSpread;
  // The others have no value that is believed, so theirs only damps the step.
  values[kSize] = std::log(station.size), values[kZoom] = std::log(station.zoom);
  values[kDrift] = station.drift;
  normal.diagonal().array() += spreads.square().inverse();
  gradient.array() += values / spreads.square();
}

void take(Eigen::Vector<double, kUnknowns> step, const Vector3d& pivot, double middle,
          Station& station) {
  step = (step.array().abs() < kPinned).select(0, step);
  const Vector3d axis = step.segment<3>(kTurn);
  const Matrix3d turn = Eigen::AngleAxisd(axis.norm(), axis.normalized()).matrix();
  station.rotation = turn * station.rotation;
  station.position +=
      (turn - Matrix3d::Identity()) * (station.position - pivot) + step.segment<3>(kShift);
  station.size *= std::exp(std::clamp(step[kSize], -0.5, 0.5));
  station.zoom *= std::exp(std::clamp(step[kZoom], -0.5, 0.5));
  station.offset += step[kOffset] - step[kDrift] * station.own_time(middle);
  station.drift += step[kDrift];
}

double shared_seconds(const Station& a, const Station& b) {
  return kMomentStep * shared_times(a, b, kMomentStep, SIZE_MAX).size();
}

}  // namespace

void superimpose(const Station& a, Station& b, std::span<const double> times) {
  b.rotation.setIdentity(), b.position.setZero();
  // Up alone decides where the body shows little.
  Matrix3d covariance = times.size() * a.rotation * a.track->up * b.track->up.transpose();
  Vector3d here = Vector3d::Zero(), there = Vector3d::Zero();
  for (const double time : times) {
    const Estimate first = *a.at(time), second = *b.at(time);
    const JointValues weights =
        0.01f / (first.joint_spread.square() + second.joint_spread.square());
    covariance += ((first.joints.colwise() - first.pelvis()) * weights.matrix().asDiagonal() *
                   (second.joints.colwise() - second.pelvis()).transpose())
                      .cast<double>();
    here += first.pelvis().cast<double>(), there += second.pelvis().cast<double>();
  }
  const Eigen::JacobiSVD<Matrix3d> svd(covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
  const Vector3d signs(1, 1, (svd.matrixU() * svd.matrixV()).determinant());
  b.rotation = svd.matrixU() * signs.asDiagonal() * svd.matrixV().transpose();
  b.position = (here - b.rotation * there) / times.size();
}

std::vector<double> adjust(std::span<Station> stations, const Adjustment& adjustment) {
  struct Pair {
    std::size_t a, b;
    std::vector<double> times;
    double weight;
  };
  std::vector<Pair> pairs;
  for (std::size_t b = 1; b < stations.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const auto times = shared_times(stations[a], stations[b], kMomentStep, adjustment.moments);
      if (times.empty()) continue;
      const double moments = shared_seconds(stations[a], stations[b]) / kErrorTimeConstant;
      // Each view is in several pairs.
      pairs.push_back(
          {a, b, times, 2.0 / stations.size() / (1 / moments + 1 / kMostMoments) / times.size()});
    }
  }
  const Eigen::Index count = kUnknowns * stations.size();
  Eigen::LDLT<Eigen::MatrixXd> solver;
  for (int iteration = 0; iteration < adjustment.iterations && !pairs.empty(); ++iteration) {
    const double middle = pairs[0].times[pairs[0].times.size() / 2];
    const auto central = stations[pairs[0].a].at(middle);
    const Vector3d pivot = central ? central->pelvis().cast<double>().eval() : Vector3d::Zero();
    Eigen::MatrixXd normal = Eigen::MatrixXd::Zero(count, count);
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(count);
    for (const auto& [a, b, times, weight] : pairs) {
      runtime::checkpoint();
      Normal upper = Normal::Zero();
      for (const double time : times)
        add_moment(stations[a], stations[b], time, pivot, middle, upper);
      const Normal own = weight * Normal(upper.selfadjointView<Eigen::Upper>());
      const auto place = [&](int i) { return kUnknowns * (i < kUnknowns ? a : b) + i % kUnknowns; };
      for (int i = 0; i < 2 * kUnknowns; ++i) {
        gradient[place(i)] += own(i, kColumns - 1);
        for (int k = 0; k < 2 * kUnknowns; ++k) normal(place(i), place(k)) += own(i, k);
      }
    }
    for (std::size_t s = 0; s < stations.size(); ++s) {
      const Eigen::Index at = kUnknowns * s;
      add_priors(stations[s], s == 0, adjustment.has_poses,
                 normal.block(at, at, kUnknowns, kUnknowns), gradient.segment(at, kUnknowns));
    }
    const Eigen::VectorXd step = solver.compute(normal).solve(-gradient);
    if (!step.allFinite()) break;
    for (std::size_t s = 0; s < stations.size(); ++s) {
      take(step.segment<kUnknowns>(kUnknowns * s), pivot, middle, stations[s]);
    }
    if (step.cwiseAbs().maxCoeff() < kConverged) break;
  }
  std::vector<double> spreads;
  for (std::size_t s = 0; s < stations.size(); ++s) {
    spreads.push_back(stations[s].track->focal_spread);
    if (pairs.empty() || spreads[s] == 0) continue;
    const Eigen::Index at = kUnknowns * s + kZoom;
    spreads[s] =
        std::fmin(spreads[s], std::sqrt(solver.solve(Eigen::VectorXd::Unit(count, at))[at]));
  }
  return spreads;
}

Agreement agreement_of(const Station& a, const Station& b) {
  constexpr std::size_t kMoments = 300;
  constexpr double kBrisk = 20;  // Squared deviations. More movement, or a glitch, counts less.
  std::vector<double> postures;
  double mismatch = 0, movement = 0;
  for (const double time : shared_times(a, b, kMomentStep, kMoments)) {
    const Sighting first = *sighting_at(a, time), second = *sighting_at(b, time);
    const Difference difference(a, first.estimate, b, second.estimate);
    double posture = 0;
    for (int j = 0; j < kUsed; ++j) {
      posture += std::log1p(difference.squared(j, difference.misses.col(j) - difference.common) /
                            kFreedom);
      const Vector3d one = first.movement.col(j).cast<double>(),
                     other = second.movement.col(j).cast<double>();
      const double both = difference.squared(j, one) + difference.squared(j, other);
      mismatch += difference.squared(j, one - other) / std::sqrt(1 + both / kBrisk);
      movement += both / std::sqrt(1 + both / kBrisk);
    }
    postures.push_back(kFreedom * std::expm1(posture / kUsed));
  }
  if (postures.empty()) return {};
  const double terms = kUsed * postures.size();
  return {shared_seconds(a, b), median(postures), mismatch / terms, movement / terms};
}

std::vector<double> sudden_shifts(const Station&, const Station&) { return {}; }

}  // namespace limbwise::lift
