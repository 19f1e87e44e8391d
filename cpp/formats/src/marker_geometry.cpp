#include "limbwise/formats/marker_geometry.hpp"

#include <Eigen/Geometry>
#include <Eigen/SVD>

#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::formats {
namespace {

using namespace body;
using Eigen::Matrix3d;
using Eigen::Vector3d;

/// A cluster's width, and the error of its fit, as shares of its length.
constexpr double kThinnestCluster = 0.05, kLoosestFit = 0.25;
/// A bone is broken beyond this multiple of its median length, or its inverse.
constexpr double kStretch = 2.5;
constexpr std::size_t kCheckedFrames = 128;

Vector3d carried_once(std::span<const Vector3d> cluster, const Vector3d& landmark,
                      std::span<const Vector3d> seen) {
  Vector3d from = Vector3d::Zero(), to = Vector3d::Zero();
  Matrix3d covariance = Matrix3d::Zero();
  int count = 0;
  const auto for_each_seen = [&](auto use) {
    for (std::size_t i = 0; i < cluster.size(); ++i) {
      if (seen[i].allFinite()) use(cluster[i], seen[i]);
    }
  };
  for_each_seen([&](const Vector3d& a, const Vector3d& b) { from += a, to += b, ++count; });
  if (count < 3) return Vector3d::Constant(NAN);
  from /= count, to /= count;
  for_each_seen([&](const Vector3d& a, const Vector3d& b) {
    covariance += (b - to) * (a - from).transpose();
  });
  if (!covariance.allFinite()) return Vector3d::Constant(NAN);
  const Eigen::JacobiSVD<Matrix3d> svd(covariance, Eigen::ComputeFullU | Eigen::ComputeFullV);
  Matrix3d left = svd.matrixU();
  left.col(2) *= left.determinant() * svd.matrixV().determinant();
  const Matrix3d turn = left * svd.matrixV().transpose();
  double error = 0;
  for_each_seen([&](const Vector3d& a, const Vector3d& b) {
    error += (turn * (a - from) - (b - to)).squaredNorm();
  });
  const Vector3d squares = svd.singularValues();
  const bool is_sound = squares[1] > kThinnestCluster * kThinnestCluster * squares[0] &&
                        error < kLoosestFit * kLoosestFit * squares[0];
  return is_sound ? Vector3d(to + turn * (landmark - from)) : Vector3d::Constant(NAN);
}

double usual_square(std::span<const Pose> poses, int link) {
  std::vector<double> squares;
  for (std::size_t t = 0; t < poses.size(); t += 1 + poses.size() / kCheckedFrames) {
    const double square = kLinks[link].in(poses[t]).squaredNorm();
    if (!std::isnan(square)) squares.push_back(square);
  }
  return squares.empty() ? NAN : median(squares);
}

}  // namespace

PointSample::PointSample(std::vector<Vector3d> points, std::size_t frames)
    : points_(std::move(points)), frames_(frames), width_(frames ? points_.size() / frames : 0) {}

Vector3d PointSample::mean(std::size_t frame, Group group) const {
  Vector3d sum = Vector3d::Zero();
  for (const int point : group) {
    require(point >= 0 && static_cast<std::size_t>(point) < width_, "no such point");
    sum += points_[frame * width_ + point];
  }
  return sum / static_cast<double>(group.size());
}

Distance PointSample::between(Group first, Group second) const {
  std::vector<double> lengths;
  lengths.reserve(frames_);
  for (std::size_t t = 0; t < frames_; ++t) {
    const double length = (mean(t, first) - mean(t, second)).norm();
    if (std::isfinite(length)) lengths.push_back(length);
  }
  if (lengths.empty()) return {NAN, NAN};
  const double usual = median(lengths), low = quantile(lengths, 0.25);
  return {usual, usual > 0 ? (quantile(lengths, 0.75) - low) / usual : 0};
}

double PointSample::coverage(Group group) const {
  double seen = 0;
  for (std::size_t t = 0; t < frames_; ++t) seen += mean(t, group).allFinite();
  return frames_ ? seen / frames_ : 0;
}

std::vector<Vector3d> carried_by(std::span<const Vector3d> cluster, const Vector3d& landmark,
                                 std::span<const Vector3d> tracked) {
  require(!cluster.empty() && tracked.size() % cluster.size() == 0, "a frame lacks markers");
  std::vector<Vector3d> places(tracked.size() / cluster.size());
  runtime::PeriodicCheckpoint checkpoints;
  for (std::size_t t = 0; t < places.size(); ++t) {
    checkpoints.step();
    places[t] =
        carried_once(cluster, landmark, tracked.subspan(t * cluster.size(), cluster.size()));
  }
  return places;
}

void drop_stretched(std::span<Pose> poses) {
  constexpr std::array kUpperBones = {kLeftUpperArm, kRightUpperArm, kLeftThigh, kRightThigh};
  std::array<double, kLinkCount> usual = {};
  for (const int upper : kUpperBones) {
    for (const int link : {upper, upper + 2}) usual[link] = usual_square(poses, link);
  }
  for (Pose& pose : poses) {
    const auto is_broken = [&](int link) {
      const double square = kLinks[link].in(pose).squaredNorm(), most = kStretch * kStretch;
      return square > most * usual[link] || most * square < usual[link];
    };
    for (const int upper : kUpperBones) {
      const bool above = is_broken(upper), below = is_broken(upper + 2);
      if (!above && !below) continue;
      // If only one bone is broken, the hinge is where the other needs it.
      const Point stray = above && below ? kLinks[upper].to
                          : above        ? kLinks[upper].from
                                         : kLinks[upper + 2].to;
      pose.col(stray.a).setConstant(NAN);
    }
  }
}

}  // namespace limbwise::formats
