// Paper C, Algorithm 3's first phase: spikes, noise and holes. Vertices keep their numbers.
#pragma once

#include "limbwise/face/mesh.hpp"
#include "limbwise/runtime/options.hpp"

namespace limbwise::face {

struct CleanOptions {
  /// A spike stands further from its neighbours' plane than this many times their spread.
  double spike_height = 1;
  /// An axis is filtered if its noise is over this share of the distance between vertices.
  double noise_threshold = 0.01;
  /// The widest hole that is filled, as a share of the scan's diagonal.
  double widest_hole = 0.15;
  /// How many measured vertices set the height of a new one.
  int hole_neighbours = 8;

  static void fields(auto& self, auto visit) {
    visit("spike_height", self.spike_height, Range{0.1, 1000});
    visit("noise_threshold", self.noise_threshold, Range{0, 1000});
    visit("widest_hole", self.widest_hole, Range{0, 1});
    visit("hole_neighbours", self.hole_neighbours, Range{1, 100});
  }
};

/// Moves each spike to the middle of its neighbours, and returns their numbers.
std::vector<int> remove_spikes(Mesh& mesh, const CleanOptions& options = {});

/// Estimates the noise along x, y and z, and returns it. Along each axis that is too noisy,
/// vertices move to a bell-weighted quadric of their neighbours, which shrinks nothing.
Vertex denoise(Mesh& mesh, const CleanOptions& options = {});

/// Appends vertices and triangles that close a mesh's holes, and returns how many it closed.
int fill_holes(Mesh& mesh, const CleanOptions& options = {});

}  // namespace limbwise::face
