#include "limbwise/lift/ray_fusion.hpp"

#include "limbwise/runtime/errors.hpp"
#include "support/src/runtime/quantile.hpp"

namespace limbwise::lift {
namespace {

constexpr float kSpreadGain = 1.1f;
constexpr float kOutlierDeviations = 5;  // Deviations from which a keypoint counts for little.
constexpr double kTimeConstant = 1, kLandmarkTimeConstant = 5;  // Seconds.
constexpr double kMinRayNoise = 0.001, kMinLandmarkNoise = 0.006;
constexpr std::size_t kJitterFrames = 400;
constexpr double kJitterWhenUnknown = 0.01;

}  // namespace

RayFusion::RayFusion(bool from_detector, std::size_t frames)
    : from_detector_(from_detector),
      offsets_(frames),
      lasting_(from_detector ? frames : 0),
      weights_(frames),
      carry_(frames) {}

/// The posterior mean of a Gauss-Markov process of unit variance, from measurements with these
/// weights. Every joint is a lane of one tridiagonal solve.
void RayFusion::smooth(body::Times times, double time_constant, std::span<Offsets> values) {
  JointValues precision = JointValues::Ones();
  Offsets passed = Offsets::Zero();
  for (std::size_t t = 0; t < times.size(); ++t) {
    const double kept =
        t + 1 < times.size() ? std::exp((times[t] - times[t + 1]) / time_constant) : 0;
    const float stiffness = 1 / (1 - kept * kept), link = kept * stiffness;
    const JointValues known = precision + weights_[t];
    const JointValues inverse = 1 / (known + float(kept) * link);
    values[t] = (values[t].colwise() * weights_[t] + passed).colwise() * inverse;
    carry_[t] = link * inverse;
    precision = stiffness * known * inverse;
    passed = link * values[t];
  }
  for (std::size_t t = times.size() - 1; t-- > 0;) values[t] += values[t + 1].colwise() * carry_[t];
}

double keypoint_jitter(body::Times times, std::span<const Observation> rays,
                       std::span<const Estimate> estimates) {
  std::array<float, kJitterFrames * body::kJoints> sizes;
  std::size_t count = 0;
  for (std::size_t t = 0; t + 3 < rays.size(); t += 1 + rays.size() / kJitterFrames) {
    // The divided difference, scaled so that white noise keeps its size at uneven steps too.
    Eigen::Vector4d taps = Eigen::Vector4d::Ones();
    ImagePoints third = ImagePoints::Zero();
    JointValues least = JointValues::Ones();
    for (int a = 0; a < 4; ++a) {
      for (int b = 0; b < 4; ++b) taps[a] /= a == b ? 1 : times[t + a] - times[t + b];
    }
    taps.normalize();
    for (int a = 0; a < 4; ++a) {
      third += taps[a] * rays[t + a].xy;
      least = least.min(rays[t + a].confidence);
    }
    for (int j = 0; j < body::kJoints; ++j) {
      if (least[j] > 0) sizes[count++] = third.col(j).norm() * estimates[t].joints(2, j);
    }
  }
  if (count == 0) return kJitterWhenUnknown;
  // 1.177 is the median length of a unit normal vector in the plane.
  return median(std::span(sizes).first(count)) / 1.177;
}

void RayFusion::fuse(body::Times times, std::span<const Observation> rays, double jitter,
                     std::span<Estimate> estimates) {
  const float noise = std::hypot(jitter, from_detector_ ? kMinLandmarkNoise : kMinRayNoise);
  require(times.size() <= offsets_.size(), "the run is longer than the fusion was made for");
  for (std::size_t t = 0; t < times.size(); ++t) {
    const auto& joints = estimates[t].joints;
    const JointValues spread = kSpreadGain * estimates[t].ray_spread;
    offsets_[t] = (rays[t].xy * joints.row(2).asDiagonal() - joints.topRows<2>()).transpose();
    offsets_[t].colwise() /= spread;
    weights_[t] = (rays[t].confidence * spread / noise).square();
  }
  if (from_detector_) {
    // A landmark's lasting offset from its joint is real, and the network has allowed for it.
    lasting_ = offsets_;
    smooth(times, kLandmarkTimeConstant, lasting_);
    for (std::size_t t = 0; t < times.size(); ++t) offsets_[t] -= lasting_[t];
  }
  for (std::size_t t = 0; t < times.size(); ++t) {
    const JointValues expected = 1 + 1 / weights_[t].max(1e-6f);
    const JointValues normalised_residual =
        offsets_[t].square().rowwise().sum() / (kOutlierDeviations * kOutlierDeviations * expected);
    weights_[t] /= 1 + normalised_residual.square() * (1 + weights_[t]);
  }
  smooth(times, kTimeConstant, offsets_);
  for (std::size_t t = 0; t < times.size(); ++t) {
    const Offsets moves = offsets_[t].colwise() * (kSpreadGain * estimates[t].ray_spread);
    estimates[t].joints.topRows<2>() += moves.matrix().transpose();
    // A detector's errors last, so agreeing with it makes a joint no surer.
    if (!from_detector_) estimates[t].ray_spread /= (1 + weights_[t]).sqrt();
  }
}

}  // namespace limbwise::lift
