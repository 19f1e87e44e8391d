// Structural similarity (SSIM; Wang et al. 2004) between a clip's pooled features and each class's.
//   SSIM = (2 μ₁ μ₂ + c) (2 σ₁₂ + c) / ((μ₁² + μ₂² + c) (σ₁² + σ₂² + c))
#pragma once

#include <span>
#include <vector>

namespace limbwise::gesture {

/// For each template, which lie end to end: 1 if equal, less as level, contrast or pattern differ.
std::vector<float> structural_similarities(std::span<const float> features,
                                           std::span<const float> templates);

}  // namespace limbwise::gesture
