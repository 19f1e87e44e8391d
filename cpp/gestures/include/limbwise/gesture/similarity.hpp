// Structural similarity (SSIM; Wang et al. 2004) between a clip's pooled features and each class's.
#pragma once

#include <span>
#include <vector>

namespace limbwise::gesture {

/// For each template, which lie end to end: 1 if equal, less as level, contrast or pattern differ.
std::vector<float> structural_similarities(std::span<const float> features,
                                           std::span<const float> templates);

}  // namespace limbwise::gesture
