// A scan as evenly spread samples, so that nothing depends on how it was meshed.
#pragma once

#include "faces/src/kd_tree.hpp"

namespace limbwise::face {

struct Sample {
  Point place, normal;
  /// How far around the place the surface is known to go on.
  float reach;
};
using Samples = std::vector<Sample>;

/// One sample for each voxel of side `spacing` that the surface meets within `region.size` of
/// `region.centre`, and a second where it folds back. All lengths, `spacing` too, are in units of
/// `region.size`, and places are from `region.centre` along `region.axes`.
Samples sample_surface(const Mesh& mesh, const Extent& region, float spacing);

/// Fewer samples, `spacing` apart.
Samples downsample(const Samples& samples, float spacing);

std::vector<Point> places_of(const Samples& samples);

/// Samples that can be asked where the surface is.
class SampledSurface {
 public:
  /// `is_oriented`: whether all normals are known to point outwards.
  SampledSurface(Samples samples, bool is_oriented);

  struct Correspondence {
    Point place, normal;
    /// Of the point that was asked about, over the surface; infinite if there is none.
    float height = INFINITY;
    /// How far the point lies beyond the surface's boundary.
    float overhang = 0;

    bool found() const { return height != INFINITY; }
    bool touches() const { return found() && overhang == 0; }
  };

  /// The nearest surface within `distance` that faces about the same way as `normal`.
  Correspondence correspondence(const Point& place, const Point& normal, float distance) const;

  /// The point of the surface that is nearest to `place`, or `place` if none is within `distance`.
  /// The samples are means over voxels, so a gap of up to `slack` is left as it is.
  Point nearest(const Point& place, float distance, float slack) const;

  const Samples& samples() const { return samples_; }

 private:
  Samples samples_;
  KdTree tree_;
  bool is_oriented_;
};

}  // namespace limbwise::face
