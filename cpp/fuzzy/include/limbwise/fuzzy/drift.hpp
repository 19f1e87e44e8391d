// Noticing that a stream's target has changed. Large errors do not show that: the stream may have
// reached new ground, or noisier. What shows it is an old sample that lies nearer to a new one
// than any recent sample does, and yet foretells it worse.
#pragma once

#include <array>
#include <vector>

#include "limbwise/fuzzy/memory.hpp"
#include "limbwise/fuzzy/network.hpp"

namespace limbwise::fuzzy {

/// Judges the memory in slices of like age, and gathers evidence from batch to batch.
class DriftDetector {
 public:
  /// The rows of the memory that its latest batch contradicts. `independence` is the samples' mean
  /// weight: copies are no further evidence.
  std::vector<Index> outdated(const Network& network, const Memory& memory, double independence);

  /// Fading sums over the new samples that a slice lies near.
  struct Evidence {
    double votes = 0, squared_votes = 0, excess = 0, samples = 0;
  };

 private:
  std::array<Evidence, 8> slices_;
};

}  // namespace limbwise::fuzzy
