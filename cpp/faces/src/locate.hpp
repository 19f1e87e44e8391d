// Finding a nose in a scan of unknown size, place and orientation.
#pragma once

#include "faces/src/sampled_surface.hpp"
#include "limbwise/face/model.hpp"
#include "limbwise/face/similarity.hpp"

namespace limbwise::face {

struct Candidate {
  /// From the samples' frame to the head's.
  Similarity<float> to_head;
  /// From 0 to 1: how well the surface around the nose agrees with a stock face.
  float score = 0;
};

/// Whether the coarse search compares with the mean face only, or with every stock face.
enum class Effort { kQuick, kThorough };

/// Likely places for a face of such a size that `spacing` is about 8 mm on it. Each of the most
/// protruding points is tried as the nose tip, at each roll, and drawn onto a stock face.
std::vector<Candidate> locate_face(const FaceModel& model, const Samples& samples, float spacing,
                                   Effort effort);

}  // namespace limbwise::face
