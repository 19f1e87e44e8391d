// A teacher for scarce samples. Between them, a network with so many parameters may answer almost
// anything, where a Gaussian process (Rasmussen and Williams 2006) answers with care. So the rules
// learn from that, at the samples and at made-up points around them.
#pragma once

#include "limbwise/fuzzy/rules.hpp"

namespace limbwise::fuzzy {

/// The covariance is Matérn's of order 5/2, with a length for each input, plus a plane and noise.
struct Covariance {
  /// The logarithms of each input's inverse length, the plane's variance and the noise's.
  Vector logs;

  /// The derivative, by `logs`, of the samples' log evidence at the best overall scale.
  Vector evidence_gradient(const Samples& samples) const;
};

class Teacher {
 public:
  /// Its covariance follows the evidence. The cost is the cube of the number of samples.
  explicit Teacher(Samples samples);

  /// The mean squared error on new samples, by leaving out one at a time.
  double expected_error() const { return expected_error_; }
  /// How fast the targets vary along each input, from 0.05 to 1.
  Vector relevance() const;
  /// Its answers at the samples, and then at twice as many points near them.
  Samples lessons() const;

 private:
  Samples samples_;
  Covariance covariance_;
  double expected_error_;
};

}  // namespace limbwise::fuzzy
