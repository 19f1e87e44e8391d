// Adaptive thresholds for error and coverage (paper A, Eq. 3 and 6).
#pragma once

#include <algorithm>

namespace limbwise::fuzzy {

/// Running means, at the rate 1 / min(samples, 64), so that they follow a stream of unknown length.
class Thresholds {
 public:
  double error() const { return error_; }
  /// Of the best firing strength.
  double coverage() const { return coverage_; }

  void update(double error, double coverage) {
    count_ = std::min(count_ + 1, kLongestAverage);
    error_ += (error - error_) / count_;
    coverage_ += (coverage - coverage_) / count_;
  }

 private:
  static constexpr int kLongestAverage = 64;
  double error_ = 0, coverage_ = 0;
  int count_ = 0;
};

}  // namespace limbwise::fuzzy
