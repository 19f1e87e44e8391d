// Fitting an ensemble of `KernelClassifier`s.
#pragma once

#include "limbwise/gesture/random_kernels.hpp"
#include "limbwise/nn/random.hpp"

namespace limbwise::gesture {

/// The samples take the classes in turn, and each class has at least one.
std::vector<KernelClassifier> learn_kernels(const Rig& rig, const Standardiser& standardiser,
                                            std::span<const Poses> samples, int classes,
                                            std::uint64_t seed);

}  // namespace limbwise::gesture
