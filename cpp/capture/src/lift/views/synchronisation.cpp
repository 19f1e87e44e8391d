#include "capture/src/lift/views/synchronisation.hpp"

#include <bit>
#include <complex>
#include <unsupported/Eigen/FFT>

#include "limbwise/lift/ground.hpp"
#include "limbwise/runtime/interruption.hpp"

namespace limbwise::lift {
namespace {

using Signal = Eigen::ArrayXcf;

constexpr double kRate = 20;
constexpr int kTimedJoints = body::kLeftToe;
constexpr float kBriskSpeed = 0.5f;  // Metres a second. Faster movement, or a glitch, counts less.
constexpr float kRiseWeight = 1.5f;  // A level camera sees all of a rise, and half of the rest.
constexpr float kTypicalSpread = 0.03f;  // Metres. Joints that are less sure count less.
constexpr float kStillness = 0.02f;      // A frame's squared velocities, if nothing moves.
constexpr double kLuck = 2;
constexpr double kWorthTrying = 1.5;  // In doubt, from the best.

/// A column for each joint's level velocity, one for each pair's rises, one for whether the person
/// is there and how much they move, and one for the former alone.
constexpr int kRises = kTimedJoints, kTotals = kRises + kTimedJoints / 2, kPresent = kTotals + 1;

Eigen::Index ticks_of(const Track& track) { return (track.end() - track.start()) * kRate + 1; }

Eigen::ArrayXXcf movement_of(const Track& track) {
  const Eigen::Matrix3f level =
      place_camera(track.up, 0, Eigen::Vector3d::Zero()).rotation.transpose().cast<float>();
  const Eigen::Index ticks = ticks_of(track);
  Eigen::ArrayXXcf movement = Eigen::ArrayXXcf::Zero(ticks, kPresent + 1);
  std::optional<Estimate> before;
  for (Eigen::Index t = 0; t < ticks; ++t) {
    const std::optional<Estimate> now = track.at(track.start() + t / kRate);
    if (now && before) {
      Eigen::Matrix<float, 3, kTimedJoints> velocities =
          float(kRate) * level * (now->joints - before->joints).leftCols<kTimedJoints>();
      // Travel is the least sure part, and the same at all offsets of a steady walk.
      const Eigen::Vector3f travel = velocities.middleCols<2>(body::kLeftHip).rowwise().mean();
      velocities.colwise() -= Eigen::Vector3f(travel.x(), 0, travel.z());
      velocities.row(1) *= kRiseWeight;
      for (int j = 0; j < kTimedJoints; ++j) {
        const float doubt = now->ray_spread[j] / kTypicalSpread;
        velocities.col(j) /=
            std::sqrt((1 + velocities.col(j).norm() / kBriskSpeed) * (1 + doubt * doubt));
        movement(t, j) = {velocities(0, j), velocities(2, j)};
        if (j % 2) movement(t, kRises + j / 2) = {velocities(1, j - 1), velocities(1, j)};
      }
      movement(t, kTotals) = {1, velocities.squaredNorm() + kStillness};
      movement(t, kPresent) = 1;
    }
    before = now;
  }
  return movement;
}

/// Cross-correlates columns by their Fourier transforms.
class Correlator {
 public:
  explicit Correlator(Eigen::Index lags) : size_(std::bit_ceil(std::size_t(lags))) {}

  Eigen::ArrayXXcf spectra(const Eigen::ArrayXXcf& movement) {
    Eigen::ArrayXXcf found(size_, movement.cols());
    Signal padded = Signal::Zero(size_);
    for (Eigen::Index c = 0; c < movement.cols(); ++c) {
      runtime::checkpoint();
      padded.head(movement.rows()) = movement.col(c);
      fft_.fwd(&found(0, c), padded.data(), size_);
    }
    return found;
  }

  /// From two spectra, Σ over columns and ticks of a[t + lag] conj(b[t]). Negative lags wrap
  /// around.
  Signal operator()(const auto& a, const auto& b) {
    const Signal product = (a * b.conjugate()).rowwise().sum();
    Signal sums(size_);
    fft_.inv(sums.data(), product.data(), size_);
    return sums;
  }

 private:
  Eigen::Index size_;
  Eigen::FFT<float> fft_;
};

/// `first` is the spectra of a's movement.
void add_candidates(Correlator& correlate, const Track& a, const Eigen::ArrayXXcf& first,
                    const Track& b, std::vector<Candidate>& found) {
  const Eigen::ArrayXXcf second = correlate.spectra(movement_of(b));
  const Eigen::Index lags = ticks_of(a) + ticks_of(b);
  const Signal level = correlate(first.leftCols<kRises>(), second.leftCols<kRises>());
  const Signal rises = correlate(first.middleCols<kTimedJoints / 2>(kRises),
                                 second.middleCols<kTimedJoints / 2>(kRises));
  const Signal of_first = correlate(first.col(kTotals), second.col(kPresent));
  const Signal of_second = correlate(first.col(kPresent), second.col(kTotals));

  std::vector<double> unexplained(lags, NAN), seconds(lags);
  for (Eigen::Index i = 0; i < lags; ++i) {
    const Eigen::Index at = (i - ticks_of(b) + level.size()) % level.size();
    seconds[i] = of_first[at].real() / kRate;
    if (seconds[i] < kShortestOverlap - 1.5 / kRate) continue;
    const double all = of_first[at].imag() - of_second[at].imag();
    unexplained[i] = 1 - 2 * (std::abs(level[at]) + rises[at].real()) / all;
  }
  for (Eigen::Index i = 1; i + 1 < lags; ++i) {
    const double before = unexplained[i - 1], now = unexplained[i], after = unexplained[i + 1];
    if (std::isnan(now) || before <= now || after < now) continue;
    // The bottom of a parabola, or the ticks' own error would outweigh how cycles differ.
    const double shift = (before - after) / (2 * (before + after - 2 * now));
    const double part = std::isnan(shift) ? 0 : shift;
    const double least = part == 0 ? now : now - (before - after) * part / 4;
    found.emplace_back(std::log(std::max(least, 1e-3)) + kLuck / std::sqrt(seconds[i]),
                       a.start() - b.start() + (i - ticks_of(b) + part) / kRate, b.is_mirrored);
  }
}

}  // namespace

std::vector<Candidate> likely_offsets(const Track& a, const Track& b, std::size_t most) {
  Correlator correlate(ticks_of(a) + ticks_of(b));
  const Eigen::ArrayXXcf first = correlate.spectra(movement_of(a));
  std::vector<Candidate> found;
  add_candidates(correlate, a, first, b, found);
  const std::size_t plain = found.size();
  add_candidates(correlate, a, first, b.mirrored(), found);
  std::sort(found.begin(), found.begin() + plain);
  std::sort(found.begin() + plain, found.end());
  // Mirror images are rare, so a few of theirs are enough to notice one.
  found.resize(std::min(found.size(), plain + most / 4));
  found.erase(found.begin() + std::min(plain, most), found.begin() + plain);
  std::ranges::sort(found);
  std::erase_if(found, [least = found.empty() ? 0 : found[0].doubt](const Candidate& one) {
    return one.doubt > least + kWorthTrying;
  });
  return found;
}

}  // namespace limbwise::lift
