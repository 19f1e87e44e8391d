#include "faces/src/symmetry.hpp"

#include "faces/src/algebra.hpp"
#include "limbwise/face/similarity.hpp"

namespace limbwise::face {
namespace {

constexpr float kRadius = 50, kReach = 4, kTolerance = 1.5f;  // millimetres
constexpr int kMinPairs = 60;

}  // namespace

SymmetryPlane refine_symmetry_plane(const SampledSurface& surface, SymmetryPlane start) {
  Samples side;
  for (const Sample& sample : surface.samples()) {
    const Point offset = sample.place - start.point;
    if (offset.norm() < kRadius && offset.dot(start.normal) > kReach) side.push_back(sample);
  }
  SymmetryPlane mirror = start;
  for (int step = 0; step < 3; ++step) {
    const Eigen::Matrix3f frame = tangent_frame(mirror.normal);
    const Point normal = mirror.normal;
    // The unknowns: the normal's tilt towards each tangent, and a shift along it.
    Eigen::Matrix3d matrix = Vertex(100, 100, 0.1).asDiagonal();
    Vertex change = Vertex::Zero();
    float squares = 0;
    int pairs = 0;
    for (const Sample& sample : side) {
      const Point offset = frame * (sample.place - mirror.point);
      const auto pair =
          surface.correspondence(sample.place - 2 * offset.z() * normal,
                                 sample.normal - 2 * sample.normal.dot(normal) * normal, kReach);
      if (!pair.touches()) continue;
      const Vertex row = mirror_derivatives(offset, frame * pair.normal).cast<double>();
      const double weight = 1 / (1 + square(pair.height / kTolerance));
      matrix += weight * row * row.transpose(), change -= weight * pair.height * row;
      squares += square(pair.height), ++pairs;
    }
    if (pairs < kMinPairs) return start;
    minimise_quadratic({matrix.data(), 9}, {change.data(), 3});
    mirror = {mirror.point + change.z() * normal,
              (frame.transpose() * Point(change.x(), change.y(), 1)).normalized(),
              std::sqrt(squares / pairs)};
  }
  return mirror;
}

}  // namespace limbwise::face
