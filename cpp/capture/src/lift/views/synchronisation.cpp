#include "capture/src/lift/views/synchronisation.hpp"

#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "limbwise/lift/ground.hpp"
#include "limbwise/runtime/errors.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::lift {
namespace {

using Signal = Eigen::ArrayXcf;

constexpr double kRate = 20;
constexpr double kLongestSpan = 12 * 3600;  // Seconds.
constexpr int kUsed = body::kLeftToe;
constexpr float kBrisk = 0.5f;       // Metres a second. Faster movement, or a glitch, counts less.
constexpr float kRiseWeight = 1.5f;  // A level camera sees all of a rise, and half of the rest.
constexpr float kTypicalSpread = 0.03f;  // Metres. Joints that are less sure count less.
constexpr float kStillness = 0.02f;      // A frame's squared velocities, if nothing moves.
constexpr double kLuck = 2;
constexpr double kWorthTrying = 1;  // In doubt, from the best.

/// A column for each joint's level velocity, one for each pair's rises, and the last for whether
/// the person is there and how much they move.
constexpr int kRises = kUsed, kTotals = kRises + kUsed / 2;

Eigen::ArrayXXcf movement_of(const Track& track) {
  require(track.end() - track.start() <= kLongestSpan, "a view may last for at most 12 hours");
  const Eigen::Matrix3f level =
      place_camera(track.up, 0, Eigen::Vector3d::Zero()).rotation.transpose().cast<float>();
  const Eigen::Index ticks = (track.end() - track.start()) * kRate + 1;
  Eigen::ArrayXXcf movement = Eigen::ArrayXXcf::Zero(ticks, kTotals + 1);
  std::optional<Estimate> before;
  for (Eigen::Index t = 0; t < ticks; ++t) {
    const std::optional<Estimate> now = track.at(track.start() + t / kRate);
    if (now && before) {
      Eigen::Matrix<float, 3, kUsed> velocities =
          float(kRate) * level * (now->joints - before->joints).leftCols<kUsed>();
      // Travel is the least sure part, and the same at all offsets of a steady walk.
      const Eigen::Vector3f travel = velocities.middleCols<2>(body::kLeftHip).rowwise().mean();
      velocities.colwise() -= Eigen::Vector3f(travel.x(), 0, travel.z());
      velocities.row(1) *= kRiseWeight;
      for (int j = 0; j < kUsed; ++j) {
        const float doubt = now->ray_spread[j] / kTypicalSpread;
        velocities.col(j) /=
            std::sqrt((1 + velocities.col(j).norm() / kBrisk) * (1 + doubt * doubt));
        movement(t, j) = {velocities(0, j), velocities(2, j)};
        if (j % 2) movement(t, kRises + j / 2) = {velocities(1, j - 1), velocities(1, j)};
      }
      movement(t, kTotals) = {1, velocities.squaredNorm() + kStillness};
    }
    before = now;
  }
  return movement;
}

/// Σ over columns and ticks of a[t + lag] conj(b[t]). Negative lags wrap around.
class Correlator {
 public:
  explicit Correlator(Eigen::Index lags) : size_(std::bit_ceil(std::size_t(lags))) {}

  Signal operator()(const Eigen::ArrayXXcf& a, const Eigen::ArrayXXcf& b) {
    Signal product = Signal::Zero(size_), sums(size_);
    for (Eigen::Index c = 0; c < a.cols(); ++c) {
      runtime::checkpoint();
      product += spectrum(a.col(c)) * spectrum(b.col(c)).conjugate();
    }
    fft_.inv(sums.data(), product.data(), size_);
    return sums;
  }

 private:
  Signal spectrum(const Signal& values) {
    Signal padded = Signal::Zero(size_), found(size_);
    padded.head(values.size()) = values;
    fft_.fwd(found.data(), padded.data(), size_);
    return found;
  }

  Eigen::Index size_;
  Eigen::FFT<float> fft_;
};

}  // namespace

double doubt_of(double unexplained, double seconds) {
  return std::log(unexplained) + kLuck / std::sqrt(seconds);
}

std::vector<double> likely_offsets(const Track& a, const Track& b, std::size_t most) {
  const Eigen::ArrayXXcf first = movement_of(a), second = movement_of(b);
  const Eigen::Index lags = first.rows() + second.rows();
  Correlator correlate(lags);
  const Signal level = correlate(first.leftCols(kRises), second.leftCols(kRises));
  const Signal rises = correlate(first.middleCols(kRises, kTotals - kRises),
                                 second.middleCols(kRises, kTotals - kRises));
  const auto present = [](const Eigen::ArrayXXcf& movement) -> Eigen::ArrayXXcf {
    return movement.col(kTotals).real().cast<std::complex<float>>();
  };
  const Signal of_first = correlate(first.col(kTotals), present(second));
  const Signal of_second = correlate(present(first), second.col(kTotals));

  std::vector<double> unexplained(lags, NAN), seconds(lags);
  for (Eigen::Index i = 0; i < lags; ++i) {
    const Eigen::Index at = (i - second.rows() + level.size()) % level.size();
    seconds[i] = of_first[at].real() / kRate;
    if (seconds[i] < kShortestOverlap - 1.5 / kRate) continue;
    const double all = of_first[at].imag() - of_second[at].imag();
    unexplained[i] = 1 - 2 * (std::abs(level[at]) + rises[at].real()) / all;
  }
  std::vector<std::pair<double, double>> found;
  for (Eigen::Index i = 1; i + 1 < lags; ++i) {
    const double before = unexplained[i - 1], now = unexplained[i], after = unexplained[i + 1];
    if (std::isnan(now) || before <= now || after < now) continue;
    // The bottom of a parabola, or the ticks' own error would outweigh how cycles differ.
    const double shift = (before - after) / (2 * (before + after - 2 * now));
    const double part = std::isnan(shift) ? 0 : shift;
    const double least = part == 0 ? now : now - (before - after) * part / 4;
    found.emplace_back(doubt_of(std::max(least, 1e-3), seconds[i]),
                       a.start() - b.start() + (i - second.rows() + part) / kRate);
  }
  std::ranges::sort(found);
  std::vector<double> offsets;
  for (const auto& [doubt, offset] : found) {
    if (offsets.size() < most && doubt < found[0].first + kWorthTrying) offsets.push_back(offset);
  }
  return offsets;
}

}  // namespace limbwise::lift
