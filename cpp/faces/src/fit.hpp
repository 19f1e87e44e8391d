// Fitting the face model's pose, shape and actions to a surface.
#pragma once

#include "faces/src/sampled_surface.hpp"
#include "limbwise/face/model.hpp"
#include "limbwise/face/similarity.hpp"

namespace limbwise::face {

struct Fit {
  /// From the head's frame to the skin's.
  Similarity<float> pose;
  Weights weights{};
  /// The stock face that it started from, whose normals stand in for its own.
  const StockFace* stock = nullptr;
  /// A robust deviation of the model's points from the skin, in millimetres.
  float deviation = 2;
  /// The mean robust residual, in which a point with no skin near counts 1.
  float residual = 0;

  /// Grows as the skin is missing or misses the model, and as the model strains to reach it.
  float fit_cost() const;
};

/// The skin must be within about 10 mm and 10° of the head's frame. Given a `person`, the shape
/// is theirs, and only pose and actions are fitted.
Fit fit_face(const FaceModel& model, const SampledSurface& surface,
             const Weights* person = nullptr);

}  // namespace limbwise::face
