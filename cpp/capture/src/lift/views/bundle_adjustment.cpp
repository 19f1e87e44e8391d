#include "capture/src/lift/views/bundle_adjustment.hpp"

#include <Eigen/Dense>

#include "capture/src/lift/views/station_step.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::lift {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// For two stations' unknowns, and last the residual.
constexpr int kColumns = 2 * kUnknowns + 1;
using Rows = Eigen::Matrix<double, 3, kColumns>;
using Normal = Eigen::Matrix<double, kColumns, kColumns>;

// A view's errors last, so moments count by the time between them, and a long take for little more
// than a short one.
constexpr double kErrorTimeConstant = 1;
constexpr double kMostMoments = 1.5;
constexpr double kConverged = 0.003;
// What is believed beforehand. The drift allows for 29.97 frames a second that are said to be 30.
constexpr double kSizeSpread = 0.05, kOffsetSpread = 0.2, kDriftSpread = 0.001;
constexpr double kFree = 1;
constexpr double kUpSpread = 0.1;  // Radians.

/// Jᵀ W J of one moment, with the residual as J's last column.
void add_moment(const Station& a, const Station& b, double time, const Vector3d& pivot,
                double middle, Normal& normal) {
  const auto first = sighting_at(a, time), second = sighting_at(b, time);
  if (!first || !second) return;
  const Difference difference(a, first->estimate, b, second->estimate);
  const auto of_a = jacobians_of(a, *first, difference.agreed, time, pivot, middle);
  const auto of_b = jacobians_of(b, *second, difference.agreed, time, pivot, middle);
  const Matrix3d& place_information = difference.place_information;
  Matrix3d total = place_information *
                   student_weight(difference.common.dot(place_information * difference.common));
  Eigen::Matrix<double, 3 * (Difference::kUsed + 2), kColumns> rows, weighted;
  Rows pull = Rows::Zero();
  for (int j = 0; j < Difference::kUsed; ++j) {
    const Matrix3d weight = difference.weights[j] * difference.information[j];
    rows.middleRows<3>(3 * j) << of_a[j], -of_b[j], difference.misses.col(j);
    pull += weighted.middleRows<3>(3 * j) = weight.lazyProduct(rows.middleRows<3>(3 * j));
    total += weight;
  }
  rows.middleRows<3>(3 * Difference::kUsed) = pull;
  weighted.middleRows<3>(3 * Difference::kUsed) = -total.inverse().lazyProduct(pull);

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

void adjust(std::span<Station> stations, const Adjustment& adjustment) {
  struct Pair {
    std::size_t a, b;
    std::vector<double> times;
    double weight;
  };
  std::vector<Pair> pairs;
  for (std::size_t b = 1; b < stations.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const auto times = shared_times(stations[a], stations[b], adjustment.moments);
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
  if (pairs.empty()) return;
  const Eigen::VectorXd variances =
      solver.solve(Eigen::MatrixXd::Identity(count, count)).diagonal();
  for (std::size_t s = 0; s < stations.size(); ++s) {
    const auto own = variances.segment<kUnknowns>(kUnknowns * s);
    stations[s].zoom_spread = std::fmin(stations[s].track->focal_spread, std::sqrt(own[kZoom]));
    stations[s].turn_spread = std::fmin(kFree, std::sqrt(own.segment<3>(kTurn).sum()));
  }
}

}  // namespace limbwise::lift
