// Noticing that a stream's target has changed. Large errors do not show that: the stream may have
// reached new ground, or noisier. What shows it is an old sample that lies nearer to a new one
// than any recent sample does, and yet foretells it worse.
#pragma once

#include <vector>

#include "limbwise/fuzzy/memory.hpp"
#include "limbwise/fuzzy/network.hpp"

namespace limbwise::fuzzy {

/// The rows of the memory that its latest samples contradict, judged in slices of like age.
/// `independence` is the samples' mean weight: copies are no further evidence.
std::vector<Index> outdated(const Network& network, const Memory& memory, double independence);

}  // namespace limbwise::fuzzy
