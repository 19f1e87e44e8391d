// Covering a polygon with well-shaped triangles.
#pragma once

#include "limbwise/face/mesh.hpp"

namespace limbwise::face {

/// `points` is an anticlockwise outline in x and y. Appends inner points about `spacing` apart,
/// with z = 0. Returns no triangles if the outline crosses itself too badly to be covered.
std::vector<Triangle> triangulate_polygon(std::vector<Point>& points, float spacing);

}  // namespace limbwise::face
