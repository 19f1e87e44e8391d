#include "faces/src/quadrics.hpp"

#include "faces/src/algebra.hpp"
#include "limbwise/runtime/errors.hpp"

namespace limbwise::face {
namespace {

constexpr int kStride = 3 * kPatches;

Quadric quadric_in(const QuadricJob& job, int lane) {
  Quadric quadric;
  for (int k = 0; k < kQuadricTerms; ++k) quadric[k] = job.terms[k][lane];
  return quadric;
}

void set_frame(QuadricJob& job, int lane, const Eigen::Matrix3f& frame) {
  for (int k = 0; k < 9; ++k) job.frames[k / 3][k % 3][lane] = frame(k / 3, k % 3);
}

float slope_term(const Quadric& f) { return 1 + square(f[kFx]) + square(f[kFy]); }

}  // namespace

void fit_vertex_quadrics(const Mesh& mesh, const Neighbours& neighbours, int rings,
                         const std::function<void(int, const Point&, const Quadric&)>& use) {
  require(rings >= 1 && rings <= 12, "rings must be from 1 to 12");
  const std::vector<Point> normals = vertex_normals(mesh, neighbours);
  walk_vertices(neighbours, [&](RingWalker& walker, int first, int last) {
    std::vector<float> offsets(RingWalker::kMaxFound * kStride);
    for (int start = first; start < last; start += kPatches) {
      QuadricJob job{offsets.data(), {}, {}, true, {}};
      const int lanes = std::min(kPatches, last - start);
      for (int lane = 0; lane < lanes; ++lane) {
        auto near = walker.around(start + lane, rings);
        // A boundary's vertices have too few neighbours for six unknowns.
        if (near.size() < 7) near = walker.around(start + lane, rings + 1);
        const Vertex origin = mesh.vertices[start + lane];
        float* to = offsets.data() + lane;
        for (const int other : near) {
          const double* place = mesh.vertices[other].data();
          for (int axis = 0; axis < 3; ++axis) to[axis * kPatches] = place[axis] - origin[axis];
          to += kStride;
        }
        job.counts[lane] = static_cast<int>(near.size());
        set_frame(job, lane, tangent_frame(normals[start + lane]));
      }
      LIMBWISE_DISPATCH(fit_quadrics)(job);
      std::fill_n(offsets.data(), kStride * std::ranges::max(job.counts), 0.f);
      for (int lane = 0; lane < lanes; ++lane) {
        use(start + lane, normals[start + lane], quadric_in(job, lane));
      }
    }
  });
}

Quadric fit_quadric(std::span<const Point> points) {
  std::vector<float> offsets(points.size() * kStride);
  for (std::size_t i = 0; i < 3 * points.size(); ++i) offsets[i * kPatches] = points[i / 3][i % 3];
  QuadricJob job{offsets.data(), {static_cast<int>(points.size())}, {}, false, {}};
  set_frame(job, 0, Eigen::Matrix3f::Identity());
  LIMBWISE_DISPATCH(fit_quadrics)(job);
  return quadric_in(job, 0);
}

float height_at(const Quadric& f, float x, float y) {
  return f[kHeight] + x * (f[kFx] + x * f[kFxx] / 2 + y * f[kFxy]) + y * (f[kFy] + y * f[kFyy] / 2);
}

float mean_curvature(const Quadric& f) {
  const float bend = (1 + square(f[kFx])) * f[kFyy] - 2 * f[kFx] * f[kFy] * f[kFxy] +
                     (1 + square(f[kFy])) * f[kFxx];
  return -bend / (2 * slope_term(f) * std::sqrt(slope_term(f)));
}

float gaussian_curvature(const Quadric& f) {
  return (f[kFxx] * f[kFyy] - square(f[kFxy])) / square(slope_term(f));
}

}  // namespace limbwise::face
