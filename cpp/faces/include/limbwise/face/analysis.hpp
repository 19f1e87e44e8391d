// A whole scan's analysis: clean-up, head, views and expression; and what moved between two.
#pragma once

#include <optional>

#include "limbwise/face/bspline.hpp"
#include "limbwise/face/cleanup.hpp"
#include "limbwise/face/curvature.hpp"
#include "limbwise/face/expression.hpp"

namespace limbwise::face {

struct Analysis {
  Mesh cleaned;
  std::vector<int> spikes;
  Vertex noise;
  int holes = 0;
  Curvature curvature;
  Head head;
  std::array<View, kViews> views;
  std::array<AngularFeatures, kViews> features;
  /// None if the scan lacks the mouth or the eyes: the vote would be on inferred skin.
  std::optional<Vote> vote;
};

/// `neutral`, if given, is the same person's head at rest. Throws `InputError` if there is no face.
Analysis analyze(const FaceModel& model, Mesh mesh, const CleanOptions& options = {},
                 const Head* neutral = nullptr);

/// What takes the skin of `neutral` to that of `other`, which was analysed with it, once the head's
/// own movement is taken out. Places and moves are in the neutral scan's frame and unit.
BSplineField deformation(const Head& neutral, const Head& other);
std::vector<Vertex> landmark_moves(const Head& neutral, const Head& other);

}  // namespace limbwise::face
